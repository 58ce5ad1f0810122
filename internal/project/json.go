package project

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// JSON stores a value in a text column. To scan, Target must be a pointer.
type JSON struct{ Target any }

// Value implements driver.Valuer.
func (j JSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.Target)
	return string(text), err
}

// Scan implements sql.Scanner.
func (j JSON) Scan(source any) error {
	text, ok := source.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds a %T", source)
	}
	return json.Unmarshal([]byte(text), j.Target)
}
