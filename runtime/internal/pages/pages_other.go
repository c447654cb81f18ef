//go:build !linux

package pages

import "errors"

func onRequest() bool { return false }

func collapse([]byte) error { return errors.ErrUnsupported }
