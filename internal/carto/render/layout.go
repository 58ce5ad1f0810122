package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// paneGap is between panes, and paneTitle the height of their titles.
const paneGap, paneTitle = 10, 22

// layout is where things go on a page.
type layout struct {
	page *paint.Page
	// content is inside the margins. body is the part of it between the texts, and area what of that the frames take.
	content, body, area geom.Box
	texts
	frames []*frame
	// scale is the denominator of the frames', if it is one to print.
	scale float64
	// legend is nil if there is nothing to explain. It is among panels, which are all that have a place.
	legend *panel
	panels []*panel
	// stacked is the height that each corner's panels take.
	stacked map[string]float64
	// shifts has the left edge of the column that a panel beside the frame is in, from the first.
	shifts map[*panel]float64
	// overflows says that the panels outside the frame leave it too little room, or run off the page.
	overflows bool
}

// planner tries layouts for one view.
type planner struct {
	*drawing
	subject
	plane
	view mapdoc.View
	// bounds is the subject in the plane.
	bounds geom.Box
	keys   []mapdoc.Key
	output Output
	// enlarge is the page's.
	enlarge float64
	focus   *focus
	// A sheet of a series has its feature's name, and is one of count.
	name          string
	number, count int
	// main is the frame that insets refer to, and onMap what they draw over it.
	main  *frame
	onMap *paint.Group
}

func (p *planner) aspect() float64 {
	if p.view.Center != nil {
		return 1.4
	}
	return max(0.25, min(4, (p.bounds.MaxX-p.bounds.MinX)/(p.bounds.MaxY-p.bounds.MinY)))
}

// paneGrid arranges the panes about as a landscape page is shaped.
func (p *planner) paneGrid() (columns, rows float64) {
	count := float64(max(1, len(p.Panes)))
	rows = max(1, min(count, math.Round(math.Sqrt(count*p.aspect()/1.5))))
	columns = math.Ceil(count / rows)
	return columns, math.Ceil(count / columns)
}

// plan tries smaller insets and charts, and the paper turned, and takes what gives the subject clearly more room.
func (p *planner) plan() (best *layout, err error) {
	const worthwhile = 1.1
	turns := []bool{false}
	if p.Page.Orientation == "" && p.Page.Paper != "slide" && p.paper(&paint.Page{}) {
		turns = append(turns, true)
	}
	for _, isTurned := range turns {
		for _, share := range []float64{1, 0.75} {
			l, err := p.planWith(isTurned, share)
			if err != nil || len(p.Insets)+len(p.Sheet.Charts) == 0 {
				return l, err
			}
			// The sheets of a series should all look alike.
			isLarger := best != nil && p.count == 0 && l.frames[0].size > worthwhile*best.frames[0].size
			if best == nil || !l.overflows && (best.overflows || isLarger) {
				best = l
			}
		}
	}
	return best, nil
}

// planWith puts each panel in a corner where it covers no data, and otherwise beside the frame. Each one that moves
// there makes the frame smaller, so the rest are tried again. Insets and charts have a share of their usual width.
func (p *planner) planWith(isTurned bool, share float64) (*layout, error) {
	page := &paint.Page{}
	_, room := p.trimmedArea()
	if p.paper(page) {
		if isTurned {
			page.Width, page.Height = page.Height, page.Width
		}
		room = page.Height - 150
	}
	p.enlarge = max(1, page.Enlarge)
	others, err := p.otherPanels(share * max(130, min(210, room*0.29)))
	if err != nil {
		return nil, err
	}
	legend := &panel{position: p.legendPosition(page), padding: legendPadding}
	for _, each := range others {
		// The sheets of a series should all look alike.
		if p.count > 0 || len(p.Panes) > 0 {
			each.position = cmp.Or(each.position, mapdoc.Beside)
		}
	}
	for {
		l := p.lay(*page, legend, others)
		homeless := p.fillCorners(l)
		if homeless == nil {
			return l, nil
		}
		homeless.position = mapdoc.Beside
		if legend.position == mapdoc.Beneath && p.Legend.Position != mapdoc.Beneath {
			legend.position = mapdoc.Beside
		}
	}
}

func (p *planner) legendPosition(page *paint.Page) string {
	position := strings.TrimPrefix(p.Legend.Position, "auto")
	switch {
	case position != "":
		return position
	case p.Sheet.Template == mapdoc.Planning && page.Height > page.Width:
		return mapdoc.Beneath
	case p.Sheet.Template == mapdoc.Planning || p.count > 0 || len(p.Panes) > 0:
		return mapdoc.Beside
	}
	return ""
}

func isOutside(position string) bool { return position == mapdoc.Beside || position == mapdoc.Beneath }

// gutters are the room left of the frames and below them, and that on the other two sides.
func (p *planner) gutters() (near, far float64) {
	if p.Sheet.Frame == mapdoc.DoubleFrame && p.Grid.Kind == "" {
		return gutter / 2, gutter / 2
	} else if p.Sheet.Frame == mapdoc.DoubleFrame {
		return gutter + 1, gutter + 1
	} else if p.Grid.Kind != "" {
		return gutter, 0
	}
	return 0, 0
}

// figureWidths are those of the templates that fill a column of text, in millimetres.
var figureWidths = map[string]float64{mapdoc.Report: 160, mapdoc.Journal: 140}

// lay sizes the page and the frames, and places the panels that stand outside them.
func (p *planner) lay(page paint.Page, legend *panel, others []*panel) *layout {
	l := &layout{page: &page, stacked: map[string]float64{}, shifts: map[*panel]float64{}, panels: slices.Clone(others)}
	onPaper, margin := page.Width > 0, 18.0
	near, far := p.gutters()
	width, height := p.trimmedArea()
	// across is the width between the margins, or 0 if it follows from the frame's.
	across := 0.0
	if onPaper {
		margin = 38
		across = page.Width - 2*margin
		width, height = across-near-far, page.Height-2*margin-p.setTexts(l, across)-near-far
	} else if millimetres := figureWidths[p.Sheet.Template]; millimetres > 0 {
		margin = 4
		across = millimetres*pixelsInMillimetre - 2*margin
		width, height = across-near-far, min(760, (across-near-far)*height/width)
	}
	beside, beneath, stackHeight := p.sizeOutside(l, legend, width+near+far, height+near+far)
	switch {
	case onPaper:
		l.overflows = beside > width*0.55 || beneath > height*0.45 || stackHeight > height+near+far+1
		width, height = max(width/4, width-beside), max(height/4, height-beneath)
	case across > 0:
		l.overflows = beside > width*0.55
		width, height = max(width/4, width-beside), height*max(0.25, 1-beside/width)
		fallthrough
	default:
		height = max(height, stackHeight-near-far)
		across = cmp.Or(across, width+near+far+beside)
		page.Width = math.Ceil(across + 2*margin)
		page.Height = math.Ceil(height + near + far + beneath + p.setTexts(l, across) + 2*margin)
	}
	l.content = geom.Box{MaxX: page.Width, MaxY: page.Height}.Expand(-margin, -margin)
	top := margin + l.headHeight()
	l.area = geom.Box{MinX: margin + near, MinY: top + far, MaxX: margin + near + width, MaxY: top + far + height}
	l.body = geom.Box{MinX: margin, MinY: top, MaxX: l.content.MaxX, MaxY: l.area.MaxY + near + beneath}
	p.placeFrames(l)
	p.placeOutside(l, near, far)
	return l
}

func (p *planner) placeFrames(l *layout) {
	columns, rows := p.paneGrid()
	across := (l.area.MaxX - l.area.MinX + paneGap) / columns
	down := (l.area.MaxY - l.area.MinY + paneGap) / rows
	for i := range max(1, len(p.Panes)) {
		left := l.area.MinX + float64(i%int(columns))*across
		top := l.area.MinY + float64(i/int(columns))*down
		box := geom.Box{
			MinX: left,
			MinY: top + paneTitle*float64(min(1, len(p.Panes))),
			MaxX: left + across - paneGap,
			MaxY: top + down - paneGap,
		}
		var f *frame
		f, l.scale = p.atScale(p.frame(box), l.page)
		l.frames = append(l.frames, f)
	}
}

// margin is the share of a frame's shorter side that is left around the subject.
func (p *planner) margin() float64 {
	switch {
	case p.Sheet.Margin != nil:
		return *p.Sheet.Margin / 100
	case p.exact || isWorld(p.extent):
		return 0
	}
	return 0.045
}

func (p *planner) frame(box geom.Box) *frame {
	if p.view.Center != nil {
		return frameAt(p.plane, box, p.view.Center, *p.view.Zoom)
	}
	return fit(p.plane, p.bounds, box, p.margin()*min(box.MaxX-box.MinX, box.MaxY-box.MinY))
}

// paper sizes the page, and reports false if it is to be trimmed to the map. On a sheet larger than A4, symbols and
// text grow too, but less.
func (p *planner) paper(page *paint.Page) bool {
	papers := mapdoc.Papers()
	at := slices.IndexFunc(papers, func(paper mapdoc.Paper) bool {
		return paper.Name == p.Page.Paper && paper.Width > 0
	})
	if at < 0 {
		return false
	}
	page.Enlarge = max(1, math.Sqrt(papers[at].Height/297))
	page.Width = papers[at].Width * pixelsInMillimetre / page.Enlarge
	page.Height = papers[at].Height * pixelsInMillimetre / page.Enlarge
	columns, rows := p.paneGrid()
	if p.Page.Orientation == "landscape" ||
		p.Page.Orientation == "" && (p.aspect()*columns/rows > 0.95 || papers[at].Name == "slide") {
		page.Width, page.Height = page.Height, page.Width
	}
	return true
}

// trimmedArea has the subject's shape, at a size that suits a figure in a report, or that the map's scale gives.
func (p *planner) trimmedArea() (width, height float64) {
	columns, rows := p.paneGrid()
	aspect := p.aspect()
	maxWidth := 760.0
	maxHeight := 720.0
	if !p.exact {
		aspect = max(0.72, min(2.1, aspect))
	}
	switch p.Page.Orientation {
	case "landscape":
		aspect = max(aspect, math.Sqrt2*rows/columns)
	case "portrait":
		aspect = min(aspect, rows/columns/math.Sqrt2)
	}
	if isWorld(p.extent) || columns > 1 {
		maxWidth = 980
	}
	width = min(maxWidth/columns, maxHeight/rows*aspect)
	if p.Scale > 0 && p.view.Center == nil {
		// The long side of A0 is the most that a page grows to.
		const narrowest, longest = 300, 1189 * pixelsInMillimetre
		needed := width * p.frame(geom.Box{MaxX: width, MaxY: width / aspect}).groundInPixel() / p.Scale /
			(&paint.Page{}).Metres()
		width = max(narrowest, min(needed, longest/columns, longest/rows*aspect))
	}
	titles := paneTitle * float64(min(1, len(p.Panes)))
	return columns*(width+paneGap) - paneGap, rows*(width/aspect+titles+paneGap) - paneGap
}
