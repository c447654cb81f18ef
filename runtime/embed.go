// Package runtime holds the source of the packages below it, which the nugo
// command carries for modules that do not require nugo. It is not part of the stable API.
package runtime

import "embed"

// Source is this directory.
//
//go:embed *
var Source embed.FS
