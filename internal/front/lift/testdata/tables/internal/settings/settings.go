// Package settings is out of reach of the code that launches a loop.
package settings

// Scale is changed by another package.
var Scale = 2
