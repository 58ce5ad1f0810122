package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/table"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

func TestSavedFormsReadAsTheCleanFile(t *testing.T) {
	const (
		clean = "name,lon,lat,pop\nKöln,6.96,50.94,1083\nBonn,7.1,50.73,330\n"
		want  = "name:VARCHAR lon:DOUBLE lat:DOUBLE pop:BIGINT | Köln,6.96,50.94,1083 @POINT(6.96 50.94) | " +
			"Bonn,7.1,50.73,330 @POINT(7.1 50.73)"
	)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	cases := []textCase{
		{name: "clean", text: clean},
		{name: "byte-order mark", text: "\uFEFF" + clean},
		{name: "Windows-1252", text: encode(t, "1252", clean), says: "Windows-1252"},
		{name: "encoding given", text: encode(t, "cp850", clean), opts: options{Encoding: "850"}},
		{name: "UTF-16 marked", text: encode(t, "UTF-16BE", with(",", "\t"))},
		{name: "UTF-16 unmarked", text: encode(t, "UTF-16LE", clean)[2:], says: "UTF-16LE"},
		{name: "separate accents", text: with("ö", "o\u0308")},
		{name: "CRLF", text: with("\n", "\r\n")},
		{name: "CR", text: with("\n", "\r")},
		{name: "doubled CR", text: with("\n", "\r\r\n")},
		{name: "no last line break", text: strings.TrimSpace(clean)},
		{name: "semicolons and decimal commas", text: with(",", ";", ".", ",")},
		{name: "pipes", text: with(",", " | ")},
		{name: "aligned with blanks", text: with(",", "   ")},
		{name: "full-width commas", text: with(",", "，")},
		{name: "sep line", text: "sep=#\n" + with(",", "#")},
		{name: "separator given", text: with(",", "::"), opts: options{Separator: "::"}},
		{name: "all quoted", text: `"` + strings.TrimSuffix(with(",", `", "`, "\n", "\"\n\""), `"`)},
		{name: "trailing separators", text: with("\n", ",\n") + ",,,,\n"},
		{
			name: "empty first column and rows",
			text: "\n,name,lon,lat,pop\n,Köln,6.96,50.94,1083\n \n,Bonn,7.1,50.73,330\n",
		},
		{
			name: "DBF header",
			text: "name,C,32;lon,N,31,15;lat,N,31,15;pop,N,9,0\nKöln;6,96;50,94;1083\nBonn;7,1;50,73;330\n",
		},
		{name: "title", text: "Cities, 2024\n\n" + clean, says: "line 3"},
		{name: "title with a unit", text: "Cities,,,\nin thousands,,,\n" + clean, says: `"in thousands"`},
		{name: "export details", text: "Exported,2024-01-31,by Ann\nRows,2\n" + clean, says: "line 3"},
		{name: "comments", text: "# a, b, c, d, e\n# f\n" + clean, says: "line 3"},
		{name: "header row given", text: "a \"title\nx,y,z,w\n" + clean, opts: options{HeaderRow: 3}},
		{name: "group row", text: "Place,Position,,People\n" + clean, says: "line 2"},
		{name: "units row", text: with("pop\n", "pop\n,deg,deg,persons\n"), says: "units"},
		{name: "units row of dashes", text: with("pop\n", "pop\n,-,-,-\n"), says: "units"},
		{name: "translated header", text: with("pop\n", "pop\n名称,经度,纬度,人口\n"), says: "second header"},
		{
			name: "labels with numbers",
			text: with("pop\n", "pop\nCity,Longitude,Latitude,Aged 65 and over\n"),
			says: "second",
		},
		{name: "labels and units", text: with("pop\n", "pop\n名称,经度,纬度,2020年人口\n,度,度,人\n"), says: "line 3"},
		{name: "numbered columns", text: with("pop\n", "pop\n甲,1,2,3\n"), says: "second header"},
		{name: "numbers in brackets", text: with("pop\n", "pop\n,(1),(2),(3)\n"), says: "second header"},
		{name: "every column numbered", text: with("pop\n", "pop\n1,2,3,4\n"), says: "second header"},
		{name: "repeated header", text: with("Bonn", "\uFEFFname,lon,lat,pop\nBonn"), says: "repeated header"},
		{name: "total", text: clean + "Total,,,1413\n", says: "1 total row"},
		{name: "total of every column", text: clean + "Summe,14.06,101.67,1413\n", says: "1 total row"},
		{
			name: "rounded total and footers",
			text: clean + "合 计,,,1400\n\nSource: census,,,\nprovisional\n",
			says: "2 footer",
		},
		{name: "total first", text: with("pop\n", "pop\n总计,,,1413\n"), says: "1 total row"},
		{name: "signatures", text: clean + "制表人：张三,,审核：李四,\n", says: "1 footer"},
	}
	for i := range cases {
		cases[i].want = want
	}
	runCases(t, cases)
}

func TestLayouts(t *testing.T) {
	runCases(t, []textCase{
		{
			name: "data that counts",
			text: "n,a,b,c\nA,1,2,3\nB,4,5,6\n",
			want: "n:VARCHAR a:BIGINT b:BIGINT c:BIGINT | A,1,2,3 | B,4,5,6",
		},
		{
			name: "no header",
			text: "A,1,2.5\nB,3,4\n",
			want: "column1:VARCHAR column2:BIGINT column3:DOUBLE | A,1,2.5 | B,3,4",
			says: "no header",
		},
		{
			name: "no header given",
			text: "a,b\nc,d\n",
			opts: options{HeaderRow: -1},
			want: "column1:VARCHAR column2:VARCHAR | a,b | c,d",
		},
		{name: "header only", text: "a,b\n", want: "a:VARCHAR b:VARCHAR"},
		{
			name: "years as names",
			text: "land,2019,2020\nA,5,6\nB,7,8\n",
			want: "land:VARCHAR 2019:BIGINT 2020:BIGINT | A,5,6 | B,7,8",
		},
		{
			name: "years as data",
			text: "A,2019,6\nB,2020,8\n",
			want: "column1:VARCHAR column2:BIGINT column3:BIGINT | A,2019,6 | B,2020,8",
			says: "no header",
		},
		{
			name: "years under a group",
			text: "land,pop,\n,2019,2020\nA,5,6\nB,7,8\n",
			want: "land:VARCHAR pop 2019:BIGINT pop 2020:BIGINT | A,5,6 | B,7,8",
			says: "line 2",
		},
		{name: "equal names under groups", text: "land,2019,,2020,\n,m,f,m,f\nA,1,2,3,4\n", says: "line 2",
			want: "land:VARCHAR 2019 m:BIGINT 2019 f:BIGINT 2020 m:BIGINT 2020 f:BIGINT | A,1,2,3,4"},
		{name: "one group among plain names", text: "land,a,b,c,pop,\n,,,,m,f\nA,1,2,3,4,5\n", says: "line 2",
			want: "land:VARCHAR a:BIGINT b:BIGINT c:BIGINT m:BIGINT f:BIGINT | A,1,2,3,4,5"},
		{
			name: "numbers as names",
			text: "from,1,2,3\nA,4,9,6\n",
			want: "from:VARCHAR 1:BIGINT 2:BIGINT 3:BIGINT | A,4,9,6",
			says: "line 1",
		},
		{
			name: "dated title",
			text: "Report,2024-01-31\nname,pop\nA,1\nB,2\n",
			want: "name:VARCHAR pop:BIGINT | A,1 | B,2",
			says: "line 2",
		},
		{
			name: "long rows accepted",
			text: "a,b\nx,1,2\n",
			opts: options{HeaderRow: 1},
			want: "a:VARCHAR b:BIGINT column3:BIGINT | x,1,2",
			says: "more cells",
		},
		{
			name: "unnamed index",
			text: ",a,b\n0,x,y\n1,z,w\n",
			want: "column1:BIGINT a:VARCHAR b:VARCHAR | 0,x,y | 1,z,w",
		},
		{name: "column named #", text: "#,a\n1,x\n", want: "#:BIGINT a:VARCHAR | 1,x"},
		{
			name: "a word in the first row",
			text: "a,n\nA,unknown\nB,2\nC,3\n",
			want: "a:VARCHAR n:VARCHAR | A,unknown | B,2 | C,3",
			says: `"unknown" in line 2`,
		},
		{
			name: "sparse rows",
			text: "a,b,c,d\nA,,,\nB,,1,\nThe old mill down by the river,,,\nC,,,\n",
			want: "a:VARCHAR b:VARCHAR c:BIGINT d:VARCHAR | A,∅,∅,∅ | B,∅,1,∅ | The old mill down by the river,∅,∅,∅ " +
				"| C,∅,∅,∅",
		},
		{name: "one column of decimal commas", text: "v\n1,5\n2,25\n", want: "v:DOUBLE | 1.5 | 2.25"},
		{
			name: "one column of text",
			text: "name\nRoute 1\nRoute 2\nKöln, Dom\n",
			want: "name:VARCHAR | Route 1 | Route 2 | Köln, Dom",
		},
		{
			name: "semicolons inside values",
			text: "a,tags\nA,x;y;z\nB,u;v;w\n",
			want: "a:VARCHAR tags:VARCHAR | A,x;y;z | B,u;v;w",
		},
		{
			name: "quoted line break",
			text: "a,n\n\"x\r\ny, \"\"z\"\"\",1\nb,2\n",
			want: "a:VARCHAR n:BIGINT | x\r\ny, \"z\",1 | b,2",
		},
		{name: "stray quotes", text: "a,b\n12\" pipe,x\n\"Old\" Mill,\"y\"\n\"the \"Old\", Mill\",z\n\"5\" nail\",w\n",
			want: `a:VARCHAR b:VARCHAR | 12" pipe,x | "Old" Mill,y | the "Old", Mill,z | 5" nail,w`},
		{
			name: "quotes around rows",
			text: "a,n\n\"x,1\ny,2\n5\",3\nz,4\n",
			want: "a:VARCHAR n:BIGINT | x,1\ny,2\n5,3 | z,4",
			says: "stray quote",
		},
		{
			name: "long row",
			text: "a,b\nx,y\nx,y,z\nx,y\n",
			want: "a:VARCHAR b:VARCHAR column3:VARCHAR | x,y,∅ | x,y,z | x,y,∅",
			says: "more cells",
		},
		{
			name: "short row",
			text: "a,b,c\nx,1\ny,2,3\n",
			want: "a:VARCHAR b:BIGINT c:BIGINT | x,1,∅ | y,2,3",
			says: "fewer cells",
		},
		{
			name: "undecodable bytes",
			text: "\uFEFFa,b\ncaf\xE9,1\n",
			want: "a:VARCHAR b:BIGINT | caf\uFFFD,1",
			says: "could not be decoded",
		},
	})
}

func TestTotals(t *testing.T) {
	runCases(t, []textCase{
		{name: "subtotals", text: "镇,村,n\n甲,a,1\n甲,b,2\n甲,小计,3\n乙,c,4\n乙,d,5\n乙,小计,9\n合计,,12\n",
			want: "镇:VARCHAR 村:VARCHAR n:BIGINT | 甲,a,1 | 甲,b,2 | 乙,c,4 | 乙,d,5", says: "3 total rows"},
		{
			name: "a brand",
			text: "brand,lon,lat\nEsso,1,2\nTotal,3,4\n",
			want: "brand:VARCHAR lon:DOUBLE lat:DOUBLE | Esso,1,2 @POINT(1 2) | Total,3,4 @POINT(3 4)",
		},
		{
			name: "a last row that is no total",
			text: "k,n\nA,10\nB,20\nTotal,7\n",
			want: "k:VARCHAR n:BIGINT | A,10 | B,20 | Total,7",
			says: "may be a total",
		},
		{
			name: "a first row that is no total",
			text: "k,n\nTotal,50\nA,10\nB,20\n",
			want: "k:VARCHAR n:BIGINT | Total,50 | A,10 | B,20",
			says: "may be a total",
		},
		{
			name: "equal to the one row above",
			text: "k,n\nA,10\nTotal,10\nB,5\n",
			want: "k:VARCHAR n:BIGINT | A,10 | Total,10 | B,5",
			says: "may be a total",
		},
		{
			name: "a total of one row",
			text: "k,n\nA,10\nTotal,10\n",
			want: "k:VARCHAR n:BIGINT | A,10",
			says: "1 total row",
		},
		{
			name: "a total with a withheld part",
			text: "k,n\nA,10\nB,-\nC,5\nTotal,18\n",
			want: "k:VARCHAR n:BIGINT | A,10 | B,∅ | C,5",
			says: "1 total row",
		},
		{
			name: "a total that is out of date",
			text: "k,n\nA,10\nB,20\nGrand total,28\n",
			want: "k:VARCHAR n:BIGINT | A,10 | B,20",
			says: "1 total row",
		},
		{
			name: "a category",
			text: "land,sex,n\nA,m,1\nA,f,2\nA,Total,3\n",
			want: "land:VARCHAR sex:VARCHAR n:BIGINT | A,m,1 | A,f,2 | A,Total,3",
			says: "may be a total",
		},
		{
			name: "a mean below a total",
			text: "k,n\nA,1\nB,3\nSum,4\nMean,2\n",
			want: "k:VARCHAR n:BIGINT | A,1 | B,3",
			says: "2 total rows",
		},
		{
			name: "a mean as data",
			text: "k,n\nmin,1\nmax,9\nmean,4\n",
			want: "k:VARCHAR n:BIGINT | min,1 | max,9 | mean,4",
			says: "may be a total",
		},
		{
			name: "no label",
			text: "land,n\nA,100\nB,200\nC,50\nWorld,350\n",
			want: "land:VARCHAR n:BIGINT | A,100 | B,200 | C,50 | World,350",
			says: `"World" in line 5`,
		},
		{name: "small numbers by chance", text: "n\n1\n2\n3\n6\n", want: "n:BIGINT | 1 | 2 | 3 | 6"},
		{
			name: "label in a number column",
			text: "id,n\n1,5\n2,6\nTOTAL:,11\n",
			want: "id:BIGINT n:BIGINT | 1,5 | 2,6",
			says: "1 total row",
		},
	})
}

func TestLateChanges(t *testing.T) {
	var text strings.Builder
	text.WriteString("name,n,code,v\n")
	const rows = 30_000
	for i := range rows {
		fmt.Fprintf(&text, "\"row\n%d\",%d,%d,%d\r\n", i, i, i, i)
	}
	text.WriteString("白云村农村宅基地和乔木林地,1.5,007,none yet\n")
	d := read(t, save(t, "t.csv", encode(t, "GBK", text.String())), options{})
	if len(d.rows) != rows+1 {
		t.Fatalf("read %d rows", len(d.rows))
	}
	for i, row := range d.rows[:rows] {
		if row.Values[0] != fmt.Sprintf("row\n%d", i) || row.Values[1] != float64(i) {
			t.Fatalf("row %d is %v", i, row.Values)
		}
	}
	d.rows = d.rows[rows-1:]
	d.check(t,
		"name:VARCHAR n:DOUBLE code:VARCHAR v:VARCHAR | row\n29999,29999,29999,29999 | 白云村农村宅基地和乔木林地,1.5,007,none yet",
		`GBK;;"none yet" in line 60002`)
}

func TestRefusals(t *testing.T) {
	const plain = "name,lon,lat\nA,1,2\n"
	for _, c := range []struct {
		name, file, text string
		opts             options
		code             fault.Code
		says             string
	}{
		{"empty", "t.csv", " \n", options{}, fault.Unreadable, "empty"},
		{"unclosed quote", "t.csv", "a,b\nx,1\n\"y,2\nz,3\n", options{}, fault.Unreadable, "line 3"},
		{"unclosed quote before another", "t.csv", "a,b\n\"y,2\n\"z\",3\n", options{}, fault.Unreadable, "line 2"},
		{"cut in a row", "t.csv", plain + "B,3", options{}, fault.Unreadable, "cut short"},
		{"unquoted decimal commas", "t.csv", "name,lon,lat\nA,11,5,48,1\nB,6,9,50,9\n", options{}, fault.Unreadable,
			"more cells"},
		{"binary", "t.csv", "\x1F\x8B\x08\x00\x01\x02\x03abc", options{}, fault.Unreadable, "binary"},
		{"workbook", "t.csv", "PK\x03\x04abc", options{}, fault.Unreadable, ".xlsx"},
		{"error page", "t.csv", "<!DOCTYPE html>\n<p>a,b</p>", options{}, fault.Unreadable, "HTML"},
		{"prose", "README.txt",
			"About\n\nThis folder holds roads, rivers and towns.\nAsk Ann, who made it.\nThanks, Bob\n", options{},
			fault.Unreadable, "not a table"},
		{"sections", "t.txt", "[head]\nzone=38\n[points]\n" + strings.Repeat("J1,1,2582988.9,38383243.9\n", 90),
			options{}, fault.Unreadable, "separator"},
		{"too wide", "t.csv", strings.Repeat("a,", table.MaxColumns+1), options{Separator: ","}, fault.Limit,
			"columns"},
		{"too wide, separator guessed", "t.csv", strings.Repeat(strings.Repeat("1,", table.MaxColumns+1)+"\n", 3),
			options{}, fault.Limit, "columns"},
		{"endless line", "t.csv", plain + strings.Repeat("a", table.MaxRecordBytes+1), options{}, fault.Limit,
			"Line 3"},
		{"mixed SRIDs", "t.csv", "g\nSRID=4326;POINT(1 2)\nSRID=3857;POINT(1 2)\n", options{},
			fault.Unreadable, "3857"},
		{"wrong x", "t.csv", plain, options{X: "lonn", Y: "lat"}, fault.NotFound, "Did you mean lon?"},
		{"wrong wkt", "t.csv", plain, options{WKT: "shape"}, fault.NotFound, "name, lon, lat"},
		{"wrong column in types", "t.csv", plain, options{Types: map[string]layer.Type{"nmae": layer.Text}},
			fault.NotFound, "name?"},
		{"wrong type", "t.csv", plain, options{Types: map[string]layer.Type{"name": "WORD"}}, fault.InvalidArgument,
			"VARCHAR"},
		{"x alone", "t.csv", plain, options{X: "lon"}, fault.InvalidArgument, "both"},
		{"wrong decimal", "t.csv", plain, options{Decimal: ";"}, fault.InvalidArgument, "decimal"},
		{"wrong encoding", "t.csv", plain, options{Encoding: "morse"}, fault.InvalidArgument, "GBK"},
		{"header past the end", "t.csv", plain, options{HeaderRow: 9}, fault.InvalidArgument, "line 9"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := drain(table.Open(save(t, c.file, c.text), c.opts))
			checkFault(t, err, c.code, c.says)
		})
	}
}

func TestList(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       layer.Kind
	}{
		{"a.csv", "name,lon,lat\nA,1,2\n", layer.Vector},
		{"a.CSV", "name,pop\nA,1\n", layer.Table},
		{"a.tsv", "id\tshape\n1\tPOINT (1 2)\n", layer.Vector},
		{"a.txt", "Stations\nid x y\n1 500000.5 4000000\n2 500010 4000010\n3 500020 4000020\n", layer.Vector},
		{"b.txt", "name\tkind\nA\tschool\n", layer.Table},
	} {
		entries, err := table.List(save(t, c.file, c.text), options{})
		if err != nil || len(entries) != 1 || entries[0] != (layer.Entry{Kind: c.want}) {
			t.Errorf("%s: got %v, %v", c.file, entries, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	text := "id,name,lon,lat,day\n" + strings.Repeat("123456,Some place,11.575512,48.137412,2024-01-31\n", 100_000)
	path := save(b, "t.csv", text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r, err := table.Open(path, options{})
		if err != nil {
			b.Fatal(err)
		}
		for err == nil {
			_, err = r.Next()
		}
		if err := r.Close(); err != nil {
			b.Fatal(err)
		}
	}
}
