package tracetool

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const mostPieces = 1024

// A change is what the user asks about.
type change struct {
	bandwidth float64 // or 0
	latency   int64   // or -1
	split     int
}

var noChange = change{latency: -1, split: 1}

func predictCommand(flags *flag.FlagSet) func(*job) error {
	c := noChange
	flags.Func("bandwidth", "", func(s string) (err error) {
		c.bandwidth, err = parseRate(s)
		return err
	})
	flags.Func("latency", "", func(s string) error {
		d, err := time.ParseDuration(s)
		if c.latency = int64(d); err != nil || d < 0 || d > time.Minute {
			return errors.New("want a time of up to a minute, such as 10us")
		}
		return nil
	})
	flags.IntVar(&c.split, "split", 1, "")
	return func(j *job) error {
		if c.split < 1 || c.split > mostPieces {
			return usageError{fmt.Errorf("-split is from 1 to %d, not %d", mostPieces, c.split)}
		}
		r, err := j.load()
		if err != nil {
			return err
		}
		if err := j.predict(r, c); err != nil {
			return fmt.Errorf("%s: %w", j.file, err)
		}
		return nil
	}
}

// apply returns the run's parameters with the change, but with no split if there is nothing to cut.
func (c change) apply(r *run, p parameters) parameters {
	p.bandwidth = cmp.Or(c.bandwidth, p.bandwidth)
	if c.latency >= 0 {
		p.latency = c.latency
	}
	if p.split = c.split; c.split > 1 && schedule(r, p).divided > 0 {
		p.engines = 3 // With one, cutting could never pay.
	} else {
		p.split = 1
	}
	return p
}

func parseRate(s string) (float64, error) {
	m := regexp.MustCompile(`(?i)^([0-9.]+(?:e[0-9]+)?) ?(?:([kmgt])(i?))?(?-i:B)(?:/s)?$`).FindStringSubmatch(s)
	if m != nil {
		v, err := strconv.ParseFloat(m[1], 64)
		if step := map[bool]float64{true: 1000, false: 1024}[m[3] == ""]; m[2] != "" {
			v *= math.Pow(step, float64(1+strings.Index("kmgt", strings.ToLower(m[2]))))
		}
		if err == nil && v >= 1000 && !math.IsInf(v, 0) {
			return v, nil
		}
	}
	return 0, errors.New("want a rate of 1kB/s or more, such as 25GB/s or 800MiB/s")
}

func (p parameters) String() string {
	s := fmt.Sprintf("%s, %s a copy, %s", rate(p.bandwidth), duration(p.latency), count(p.engines, "engine"))
	if p.bandwidth == 0 {
		s = "no copies"
	}
	if p.split > 1 {
		s += fmt.Sprint(", split ", p.split)
	}
	return s
}

// tolerance is how far the model may be from the run before a prediction comes with a warning.
const tolerance = 0.2

// predict compares the run with its model, and that with the model after a change.
func (j *job) predict(r *run, c change) error {
	actual := measured(r)
	if actual.device == 0 {
		return errors.New("the trace has no device times to predict from; record a run that uses a device and waits for it")
	}
	own, model, err := calibrate(r)
	if err != nil {
		return err
	}
	row := func(name string, o outcome, note string) []string {
		return []string{name, duration(o.device), duration(o.elapsed), note}
	}
	rows := [][]string{{"", "device time", "whole run", ""}, row("measured", actual, ""), row("model", model, own.String())}
	other, changed := c.apply(r, own), model
	if c != noChange {
		if changed, err = simulate(r, other); err != nil {
			return err
		}
		rows = append(rows, row("predicted", changed, other.String()))
	}
	j.table("lrrl", rows)
	j.printf("\nWith the run's own parameters, the model's device time is %s of the measured, and its whole run %s.\n",
		percent(model.device, actual.device), percent(model.elapsed, actual.elapsed))
	j.printf("Single commands lie %s from their modelled times, on average.\n", percent(misfit(r, own)))
	if model.distance(actual) > tolerance {
		j.printf("The model does not fit this run, so do not rely on it. Record a longer run, on a quiet machine.\n")
	}
	if c != noChange {
		j.printf("The change makes the device %.2fx as fast, and the whole run %.2fx.\n",
			float64(model.device)/float64(max(changed.device, 1)), float64(model.elapsed)/float64(max(changed.elapsed, 1)))
	}
	switch {
	case own.bandwidth == 0:
		j.printf("The run made no copies. If the device shares the host's memory, record it with NU_ZEROCOPY=0.\n")
	case other.split > 1:
		j.printf("That assumes that a loop and its copies divide evenly, and that copies run beside kernels.\n")
	case c.split > 1:
		j.printf("No loop was cut: none has copies of its own, or they are in pieces already.\n")
	}
	return nil
}
