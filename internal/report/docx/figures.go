package docx

import (
	"bytes"
	"fmt"
	"image/png"
	"math"

	"github.com/alidade-gis/alidade/internal/graphics/chart"
)

// Caption numbers a table or a figure.
type Caption struct {
	// Label is such as "Table", and Number counts those with that label.
	Label    string
	Number   int
	Bookmark string
	Runs     []Run
}

// Name is how the text refers to it.
func (c Caption) Name() string { return fmt.Sprint(c.Label, "\u00a0", c.Number) }

func (d *Document) addCaption(c Caption, own properties) {
	if c.Label == "" {
		return
	}
	number := field("SEQ "+c.Label+` \* ARABIC`, d.text(fmt.Sprint(c.Number)))
	name := append(d.text(c.Label+"\u00a0"), number...)
	if len(c.Runs) > 0 {
		c.Runs = append(Plain(d.say(". ", "　")), c.Runs...)
	}
	d.add(d.paragraph(caption, own, d.bookmarked(c.Bookmark, name), d.runs(c.Runs)))
}

// Picture adds a PNG.
func (d *Document) Picture(c Caption, data []byte) error {
	// Two pictures and their captions fit on a page.
	const maxShareOfPage = 0.44
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return err
	}
	name := fmt.Sprintf("media/figure%d.png", d.nextID())
	d.parts.addFile("word/"+name, "image/png", data)
	picture := drawing{ImageID: d.parts.relate(mainPart, "image", name)}
	d.addFigure(c, picture, float64(size.Width)/float64(size.Height), maxShareOfPage)
	return nil
}

// Chart adds one, with the workbook that Word opens to edit its data.
func (d *Document) Chart(c Caption, data chart.Chart) {
	id := d.nextID()
	workbook := fmt.Sprintf("embeddings/chart%d.xlsx", id)
	name := fmt.Sprintf("charts/chart%d.xml", id)
	d.parts.remove("word/" + name) // A template that is an earlier report may have one of that name.
	d.parts.addFile("word/"+workbook, officeType+"spreadsheetml.sheet", data.Workbook)
	workbookID := d.parts.relate("word/"+name, "package", "../"+workbook)
	d.parts.addFile("word/"+name, officeType+"drawingml.chart+xml", data.XML(workbookID))
	d.addFigure(c, drawing{ChartID: d.parts.relate(mainPart, "chart", name)}, data.AspectRatio(), 1)
}

var figureXML = mustLoad("figure.xml")

// drawing fills in figure.xml.
type drawing struct {
	ID, Width, Height int
	Name, Description string
	// One of these is the relationship to what is shown.
	ImageID, ChartID string
}

// addFigure makes a drawing as wide as the text, unless that would make it taller than a share of the page, and puts
// its caption under it.
func (d *Document) addFigure(c Caption, shown drawing, aspectRatio, maxShareOfPage float64) {
	const emusPerTwip = 635
	width := min(float64(d.width), float64(d.height)*maxShareOfPage*aspectRatio) * emusPerTwip
	shown.ID = d.nextID()
	shown.Width = int(math.Round(width))
	shown.Height = int(math.Round(width / aspectRatio))
	shown.Name = c.Name()
	shown.Description = TextOf(c.Runs)
	d.add(d.paragraph(figure, nil, inline{element("w:r", figureXML.fill(shown))}))
	d.addCaption(c, nil)
}
