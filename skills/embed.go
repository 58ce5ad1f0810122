// Package skills holds the skill that teaches an agent to work with Alidade.
package skills

import "embed"

// Name is the skill's folder.
const Name = "alidade"

// Files has that folder.
//
//go:embed alidade
var Files embed.FS
