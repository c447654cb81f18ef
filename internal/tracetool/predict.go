package tracetool

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/runtime/petri"
)

// Assumptions are what a prediction rests on, beside the kernels' measured work.
type assumptions struct {
	bandwidth float64 // bytes a second
	latency   int64   // of a copy
	dispatch  int64   // from a command's being ready to its start
	overlap   bool    // copies can run beside kernels
	split     int
}

// An outcome is how long a run takes, and how long of that a device is at work.
type outcome struct{ elapsed, device int64 }

const mostPieces = 1024

func predictCommand(flags *flag.FlagSet) func(*job) error {
	var bandwidth float64
	flags.Func("bandwidth", "", func(s string) (err error) {
		bandwidth, err = parseRate(s)
		return err
	})
	latency := int64(-1)
	flags.Func("latency", "", func(s string) error {
		d, err := time.ParseDuration(s)
		if latency = int64(d); err != nil || d < 0 || d > time.Minute {
			return errors.New("want a time of up to a minute, such as 10us")
		}
		return nil
	})
	split := flags.Int("split", 1, "")
	return func(j *job) error {
		if *split < 1 || *split > mostPieces {
			return usageError{fmt.Errorf("-split is from 1 to %d, not %d", mostPieces, *split)}
		}
		r, err := j.load()
		if err != nil {
			return err
		}
		own := calibrate(r)
		other := own
		if bandwidth > 0 {
			other.bandwidth = bandwidth
		}
		if latency >= 0 {
			other.latency = latency
		}
		if *split > 1 {
			other.split, other.overlap = *split, true
		}
		return j.predict(r, own, other)
	}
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

func (a assumptions) String() string {
	s := fmt.Sprintf("%s, %s a copy", rate(a.bandwidth), duration(a.latency))
	if a.bandwidth == 0 {
		s = "no copies"
	}
	if a.split > 1 {
		s += fmt.Sprint(", split ", a.split)
	}
	return s
}

func (j *job) predict(r *run, own, other assumptions) error {
	measured := outcome{r.span.length(), r.busy(anyCommand)}
	if measured.device == 0 {
		return fmt.Errorf("%s: the trace has no device times to predict from; record a run that uses a device and waits for it", j.file)
	}
	row := func(name string, o outcome, note string) []string {
		return []string{name, duration(o.device), duration(o.elapsed), note}
	}
	base, err := simulate(r, own)
	if err != nil {
		return fmt.Errorf("%s: %w", j.file, err)
	}
	rows := [][]string{{"", "device time", "whole run", ""}, row("measured", measured, ""), row("model", base, own.String())}
	changed := base
	if other != own {
		if changed, err = simulate(r, other); err != nil {
			return fmt.Errorf("%s: %w", j.file, err)
		}
		rows = append(rows, row("predicted", changed, other.String()))
	}
	j.table("lrrl", rows)
	j.printf("\nWith the run's own parameters, the model's device time is %s of the measured.\n", percent(base.device, measured.device))
	if other != own {
		j.printf("The change makes the device %.2fx as fast, and the whole run %.2fx.\n",
			float64(base.device)/float64(max(changed.device, 1)), float64(base.elapsed)/float64(max(changed.elapsed, 1)))
	}
	if other.split > 1 {
		j.printf("That assumes that a loop and its copies divide evenly, and that copies run beside kernels.\n")
	}
	if own.bandwidth == 0 {
		j.printf("The run made no copies. If the device shares the host's memory, record it with NU_ZEROCOPY=0.\n")
	}
	return nil
}

// simulate runs the timed net. The host takes as long between events as it did.
func simulate(r *run, a assumptions) (outcome, error) {
	m := newModel(petri.Hardware{
		Bandwidth: a.bandwidth, Header: time.Duration(a.latency + a.dispatch), Exclusive: true, NoOverlap: !a.overlap,
	})
	for _, action := range schedule(r, a) {
		m.program.Add(m.marking, action)
	}
	atWork := map[int][]interval{}
	began := map[int64]int64{}
	m.marking.Watch = func(s petri.Step) {
		switch now := int64(s.Time); s.Transition {
		case m.SendChunk:
			began[s.Key] = now - a.latency
		case m.StartKernel:
			began[s.Key] = now + a.dispatch
		case m.Gather, m.Finish:
			device := int(s.Key >> 32)
			atWork[device] = append(atWork[device], interval{began[s.Key], now})
		}
	}
	end, _ := m.marking.Simulate(math.MaxInt)
	if len(m.program.Tokens(m.marking)) > 0 || !m.Idle(m.marking) {
		return outcome{}, errors.New("the timed net stops before the end of the trace; see what nugo trace check says")
	}
	return outcome{int64(end), busy(atWork)}, nil
}
