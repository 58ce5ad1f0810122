package eval_test

import (
	"fmt"
	"testing"

	"github.com/alidade-gis/alidade/internal/assistant/eval"
	"github.com/alidade-gis/alidade/internal/demo"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestTheAnswersHoldOnTheDemo(t *testing.T) {
	root := t.TempDir()
	if err := demo.Write(t.Context(), root); err != nil {
		t.Fatal(err)
	}
	app, unanswerable := apptest.Open(t, "tester", root), 0
	for _, q := range eval.Questions() {
		switch {
		case q.SQL == "":
			unanswerable++
		case q.Names != nil:
			app.SQL(q.SQL).Untrapped().Rows(fmt.Sprintf("[[%q, %q]]", q.Names[0], q.Names[1]))
		default:
			app.SQL(q.SQL).Untrapped().Near(`{"rows":[[`+q.Expected()+`]]}`, 1e-4)
		}
	}
	if len(eval.Questions()) != 30 || unanswerable != 4 {
		t.Errorf("%d questions, %d unanswerable", len(eval.Questions()), unanswerable)
	}
}

func TestGrading(t *testing.T) {
	count, measure := eval.Question{SQL: "x", Count: new(int64(13187))}, eval.Question{SQL: "x", Measure: new(373.7)}
	name := eval.Question{SQL: "x", Names: []string{"Heron Ferry", "苍鹭渡镇"}}
	for _, c := range []struct {
		question eval.Question
		reply    string
		want     eval.Verdict
	}{
		{count, "There are many.\n**ANSWER:** 13,187", eval.Right},
		{count, "答案：１３１８７名", eval.Right},
		{count, "ANSWER: 13187\nANSWER: 13188", eval.Wrong},
		{count, "ANSWER: 13187 or 12000", eval.Wrong},
		{count, "It is 13187.", eval.Failed},
		{count, "ANSWER: unknown", eval.Declined},
		{measure, "ANSWER: 373.6 km2", eval.Right},
		{measure, "`ANSWER: 374 km^2`", eval.Right},
		{measure, "ANSWER: 377", eval.Wrong},
		{measure, "ANSWER: -373.7", eval.Wrong},
		{name, "ANSWER: heron ferry township", eval.Right},
		{name, "ANSWER: 苍鹭渡镇。", eval.Right},
		{name, "ANSWER: Meridian, Heron Ferry", eval.Wrong},
		{eval.Question{}, "No field has that.\nANSWER: Unknown.", eval.Right},
		{eval.Question{}, "ANSWER: 0", eval.Wrong},
	} {
		if got, _ := c.question.Grade(c.reply); got != c.want {
			t.Errorf("%q is %s", c.reply, got)
		}
	}
}
