// Package query runs guarded SQL over stored datasets, and stores rows as GeoParquet.
//
// A query goes through phases, in one direction. Each takes values and gives values, and the engine never calls its
// caller for data: when it needs some, it returns and says what it needs.
//
//  1. Engine.Parse checks the text, and gives a Parsed, which names the datasets.
//  2. The caller loads those. Of a live table, which is one in a database, it loads only the schema.
//     Parsed.ListPivots has it run a query for the values of each PIVOT that does not list them.
//  3. Engine.Compile rewrites the SQL for DuckDB and checks it against the schemas, and gives a Compiled.
//  4. If there are live tables, Compiled.NextRead says which part of one is wanted, and Compiled.Supply takes it. They
//     are read one at a time, because the rows of one narrow the next. Or else Compiled.Translate words the whole query
//     for the tables' server, and an Answer takes the result.
//  5. Compiled.Plan builds the indexes for the spatial joins, and gives a Statement.
//  6. Statement.Each or Statement.Store runs it, and Statement.Close gives the notes on what it assumed.
//
// catalog.Call.PrepareToSave goes through them for a user's SQL.
package query
