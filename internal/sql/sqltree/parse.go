package sqltree

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
)

// The limits on a statement.
const (
	MaxBytes = 1 << 20
	// MaxBrackets is how deeply brackets may nest.
	MaxBrackets = 64
	// MaxDepth is how deep the tree may be. A chain of operators takes two levels for each.
	MaxDepth = 1000
)

// token matches what hides brackets (strings, quoted names, comments), the brackets themselves, and PostGIS's
// geometry(Point, 4326), which DuckDB's parser refuses.
var token = regexp.MustCompile(`(?is)\be'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|\$\$.*?\$\$|--[^\n]*|/\*.*?\*/|` +
	`((?:::|\bas\s)\s*geo(?:metry|graphy))\s*\(\s*[a-z]+\s*(?:,\s*(\d+)\s*)?\)|[(\[{}\])]`)

// Parse gives the tree of a text that holds exactly one query. It does not yet say that the query is harmless: see
// Guard. The places in the tree are those of the text. A PIVOT in it may lack its values: see NextUnlisted.
func Parse(db *duckdb.DB, written string) (Node, error) {
	sql, err := prepareText(written)
	if err != nil {
		return nil, err
	}
	marks := append(markPivots(sql), markAllFields(sql)...)
	slices.SortStableFunc(marks, func(a, b insertion) int { return a.at - b.at })
	sql = marks.apply(sql)
	rows, err := db.All("SELECT json_serialize_sql(" + duckdb.Text(sql) + ")::VARCHAR")
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(rows[0][0].(string)))
	decoder.UseNumber()
	var decoded map[string]any
	if err := decoder.Decode(&decoded); err != nil {
		return nil, tooDeep()
	}
	reply := clone(decoded).(Node)
	statements := reply.Children("statements")
	switch {
	case reply.Flag("error"):
		return nil, parseFault(written, marks, reply)
	case len(statements) == 0:
		return nil, fault.New(fault.InvalidArgument, "The SQL is empty.").WithHint("Send one SELECT statement.")
	case len(statements) > 1:
		return nil, fault.New(fault.ReadOnly, "The SQL holds %d statements, and only one may run.", len(statements)).
			WithHint("Send one SELECT a call. Combine steps with WITH, or keep a result with save_as.")
	case depth(statements[0]) > MaxDepth:
		return nil, tooDeep()
	}
	query := statements[0].Child("node")
	if len(marks) > 0 {
		takeMarkers(query)
		spreadAllFields(query)
		marks.relocate(query)
	}
	return query, refuseSwallowedItems(written, query)
}

func prepareText(sql string) (string, error) {
	if len(sql) > MaxBytes {
		return "", fault.New(fault.Limit, "The SQL is %d bytes long, and the limit is %d.", len(sql), MaxBytes).
			WithHint("Put long lists or geometry in a file, and join with that.")
	}
	if !utf8.ValidString(sql) || strings.ContainsRune(sql, 0) {
		return "", fault.New(fault.InvalidArgument, "The SQL holds a NUL character or bytes that are not UTF-8.").
			WithHint("Send it as plain UTF-8 text.")
	}
	open, deepest := 0, 0
	sql = token.ReplaceAllStringFunc(sql, func(found string) string {
		switch found[0] {
		case '(', '[', '{':
			open++
			deepest = max(deepest, open)
		case ')', ']', '}':
			open--
		case ':', 'a', 'A':
			groups := token.FindStringSubmatch(found)
			cast := groups[1]
			if groups[2] != "" {
				cast += "('" + groups[2] + "')"
			}
			// What follows keeps its place.
			return cast + strings.Repeat(" ", len(found)-len(cast))
		}
		return found
	})
	if deepest > MaxBrackets {
		return "", tooDeep()
	}
	return sql, nil
}

func tooDeep() error {
	return fault.New(fault.Limit, "The SQL is nested too deeply: the limits are %d brackets and %d levels.",
		MaxBrackets, MaxDepth).
		WithHint("Flatten it with WITH, use IN for a long chain of OR, or keep a step with save_as.")
}

func depth(n Node) int {
	deepest := 0
	n.EachChild(func(_ string, child Node) { deepest = max(deepest, depth(child)) })
	return deepest + 1
}

func parseFault(sql string, marks insertions, reply Node) error {
	message := reply.Text("error_message")
	switch {
	case strings.Contains(message, "depth") || strings.Contains(message, "memory exhausted"):
		return tooDeep()
	case reply.Text("error_type") != "parser":
		return notReadOnly()
	}
	at, err := strconv.Atoi(reply.Text("position"))
	at = marks.original(at)
	if err == nil && at <= len(sql) {
		message += fmt.Sprintf(", in: %s", strings.ToValidUTF8(sql[max(0, at-40):min(len(sql), at+30)], ""))
	}
	const hint = `The dialect is DuckDB's, with PostGIS's functions. Put paths, versions and odd column names in ` +
		`double quotes, as in FROM "city.gdb/roads" or "sites@2", and text in single quotes.`
	return fault.New(fault.InvalidArgument, "The SQL cannot be parsed: %.400s", message).
		WithHint("%s", adviceNear(sql, at, hint))
}

func notReadOnly() error {
	return fault.New(fault.ReadOnly, "Only a SELECT may run: SQL here never changes data or settings.").
		WithHint("SELECT the rows as you want them and keep them with save_as. Write a file with export_data, " +
			"and remove a saved dataset with delete_data.")
}

// Print gives the SQL of a query.
func Print(db *duckdb.DB, query Node) (string, error) {
	tree, err := json.Marshal(Node{"error": false, "statements": []any{Node{"node": query}}})
	if err != nil {
		return "", err
	}
	rows, err := db.All("SELECT json_deserialize_sql(" + duckdb.Text(string(tree)) + ")")
	if err != nil {
		return "", err
	}
	return rows[0][0].(string), nil
}
