package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// finding is a suspicion that its probe did not clear.
type finding struct {
	// says gives the cause, in one or two sentences.
	says string
	// advice says how the corrected query avoids it, or how the user can.
	advice string
	// fix corrects the query. It is nil if no SQL can.
	fix func(*bind.Edit)
	// proven says that rows are known to fall into the trap, so that it is reported even if the fix cannot be run.
	proven bool
	// costly says that the fix is given but not run.
	costly bool
	// withheld says that the fix only tells whether the trap matters, and is no answer to give.
	withheld bool
	// regardless says that it is reported even if the answer happens to be the same.
	regardless bool
	// ordered says that another order of the rows is another answer.
	ordered bool
	// tolerance is the relative change in a number under which it is the same. 0 means rounding alone.
	tolerance float64
}

// report is what becomes one note.
type report struct {
	code     note.Code
	findings []finding
	// sql is the corrected query. answer and change are nil unless it was run.
	sql    string
	answer *Answer
	change *change
	// others says how the corrected query fares with the other traps, if there are any. complete says that it is clean.
	others   string
	complete bool
}

// maxFindings bounds the corrected queries that are run for one kind of trap.
const maxFindings = 8

// confirm keeps the findings whose correction changes the answer, and makes one report of those.
func (c *checker) confirm(findings []finding) (reports []*report) {
	var fixable []*report
	for i, f := range findings {
		if i == maxFindings {
			c.fail(fault.New(fault.Limit, "The query has more than %d places to check.", maxFindings))
			break
		}
		r, err := c.correct([]finding{f})
		switch {
		case r.change != nil && !r.change.differs && !f.regardless:
		case f.withheld:
			reports = append(reports, &report{code: r.code, findings: r.findings})
		case r.change != nil:
			fixable = append(fixable, r)
		case f.proven:
			reports = append(reports, r)
		case err != nil:
			c.fail(err)
		}
	}
	if len(fixable) > 1 {
		var all []finding
		for _, r := range fixable {
			all = append(all, r.findings...)
		}
		if together, _ := c.correct(all); together.change != nil {
			fixable = []*report{together}
		}
	}
	return append(fixable, reports...)
}

// correct words the query without some findings, runs it, and compares the two answers. It goes as far as it can.
func (c *checker) correct(findings []finding) (*report, error) {
	r := &report{code: c.trap.code, findings: findings}
	first := findings[0]
	if first.fix == nil {
		return r, nil
	}
	edit := c.Query.Edit()
	for _, f := range findings {
		f.fix(edit)
	}
	sql, err := sqltree.Print(c.DB, edit.Tree)
	if err != nil {
		return r, err
	}
	sql = respell(sql)
	if first.costly {
		r.sql = sql
		return r, nil
	}
	corrected, err := c.Engine.Run(sql)
	if fault.Is(err, fault.Limit) {
		// It is valid, and was only too much work for a check.
		r.sql = sql
	}
	if err != nil {
		return r, err
	}
	given, err := c.Answer()
	if err != nil {
		return r, err
	}
	if len(given.Columns) != len(corrected.Columns) {
		return r, fault.New(fault.Internal, "The corrected query has other columns.")
	}
	r.sql, r.answer = sql, corrected
	r.change = compare(given, corrected, first.ordered, first.tolerance)
	// Answers that are too long to compare are taken to differ where a probe says so.
	r.change.differs = r.change.differs || corrected.isCut() && first.proven
	return r, nil
}

// printedCall matches a quoted text or name, which is to stay as it is, or a call as DuckDB prints it.
var printedCall = regexp.MustCompile(`'[^']*'|"nullif"\(|"[^"]*"| ~~ |\bcount_star\(\)|\b(?i:st|h3)_\w+\(`)

var usualSpellings = map[string]string{"count_star()": "count(*)", `"nullif"(`: "nullif(", " ~~ ": " LIKE "}

// respell gives functions the spelling that people know, since DuckDB prints them in lower case.
func respell(sql string) string {
	return printedCall.ReplaceAllStringFunc(sql, func(found string) string {
		if usual, ok := usualSpellings[found]; ok {
			return usual
		}
		if f := functions.Find(strings.TrimSuffix(found, "(")); f != nil && strings.EqualFold(f.Name+"(", found) {
			return f.Name + "("
		}
		return found
	})
}

// word makes the note for one of a query's reports.
func (c *checker) word(r *report) note.Note {
	var causes, advice []string
	for _, f := range r.findings {
		if !slices.Contains(causes, f.says) && len(causes) < 3 {
			causes = append(causes, f.says)
		}
		if f.advice != "" && !slices.Contains(advice, f.advice) {
			advice = append(advice, f.advice)
		}
	}
	n := note.Note{Code: r.code}
	sentences := causes
	// An operation's own statement means nothing to its caller.
	if !c.FieldsOnly {
		n.SQL = r.sql
		if r.change != nil {
			n.Figure = r.change.figure
			sentences = append(sentences, r.change.sentence)
		}
	}
	if n.SQL != "" || r.findings[0].fix == nil || r.findings[0].withheld {
		sentences = append(sentences, advice...)
	}
	if r.others != "" {
		sentences = append(sentences, r.others)
	}
	n.Message = strings.Join(sentences, " ")
	return n
}

// recheck checks the corrected queries in turn, if there are several that disagree. A figure that still has another
// trap in it must not pass for the answer. Those that have none go first.
func (c *checker) recheck(reports []*report) {
	for _, r := range reports {
		if r.answer == nil || !slices.ContainsFunc(reports, r.disagreesWith) {
			continue
		}
		remaining, err := c.Engine.Check(r.sql)
		var codes []string
		for _, n := range remaining {
			if !slices.Contains(codes, string(n.Code)) {
				codes = append(codes, string(n.Code))
			}
		}
		switch {
		case err != nil || remaining.Has(note.Unchecked):
			r.others = "It may still have the other traps."
		case len(codes) > 0:
			r.others = fmt.Sprintf("Its answer is not final, since it still has %s: run it for the next correction.",
				strings.Join(codes, " and "))
		default:
			r.others, r.complete = "It avoids the other traps too.", true
		}
	}
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(reports, func(a, b *report) int { return rank[a.complete] - rank[b.complete] })
}

// disagreesWith reports whether another report's correction may give another answer than this one's.
func (r *report) disagreesWith(other *report) bool {
	if other.answer == nil {
		return true
	}
	return other.change.differs && compare(r.answer, other.answer, false, groundTolerance).differs
}
