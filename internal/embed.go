// Package internal holds the source of the one package below it that the runtime imports.
package internal

import "embed"

// Source has the directory plan. The nugo command carries it with the runtime's source.
//
//go:embed plan/*.go
var Source embed.FS
