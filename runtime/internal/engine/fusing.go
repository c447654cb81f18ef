package engine

// fuses says whether this program's compiler rounds a*x+y only once, as it does on arm64 and with GOAMD64=v3.
var fuses = multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0

//go:noinline
func multiplyAdd(a, x, y float64) float64 { return a*x + y }

// roundsUnlikeGo reports whether the original loop would give other bits than the translated one.
// It then stands in neither for a small launch nor as NU_CHECK's reference, so that one loop gives one result.
func (in *instance) roundsUnlikeGo() bool { return fuses && in.Fusible }

// checkOnGoroutines runs the loop, and compares the outcome with what an isolated launch computed.
func (r *run) checkOnGoroutines(c *Check, scope *Scope, roots []Root) (done bool, failure *Failure) {
	unchecked := *r.config
	unchecked.Check = false
	r.config, r.middling = &unchecked, true
	if done, _, failure = r.loop(scope, roots); done {
		c.reference = "on goroutines"
		failure = c.Verify(roots)
	}
	return done, failure
}
