// Package workflows holds the workflows that are built in, each in the folder that export_workflow would write.
package workflows

import "embed"

// Files has a folder for each.
//
//go:embed *
var Files embed.FS
