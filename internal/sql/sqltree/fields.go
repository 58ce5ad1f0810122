package sqltree

import "strings"

// markAllFields quotes the star of PostgreSQL's (ST_Dump(geom)).*, which DuckDB's parser then takes for a field.
func markAllFields(sql string) (marks insertions) {
	if !strings.Contains(sql, ").*") {
		return nil
	}
	words := splitWords(sql)
	for i := 2; i < len(words); i++ {
		if words[i-2].is(")") && words[i-1].is(".") && words[i].is("*") {
			marks = append(marks, insertion{words[i].at, `"`}, insertion{words[i].end(), `"`})
		}
	}
	return marks
}

// spreadAllFields turns each such field into DuckDB's unnest, which makes a column of each field.
func spreadAllFields(query Node) {
	query.Walk(func(n Node) bool {
		if n.Type() != "STRUCT_EXTRACT" {
			return true
		}
		whole, field := n.Children("children")[0], n.Children("children")[1]
		if name, _ := field.Literal("STRING"); name != "*" {
			return true
		}
		spread := Call("unnest", whole)
		if whole.Function() != "" {
			// A function that makes rows gives a list of structs.
			depth := Node{"name": "max_depth", "expression": As(Constant("INTEGER", "2"), "max_depth")}
			spread["arguments"] = append(spread.List("arguments"), depth)
		}
		n.Become(spread)
		return true
	})
}
