package main

import "math"

const far = 1e4

type shape interface {
	// distance returns how far along r the shape is, or at least far if r misses it.
	distance(r ray) float32
	// surface describes a point on the shape.
	surface(p vec) surface
}

type surface struct {
	normal, colour vec
	mirror         float32 // the share of light that it reflects
}

type sphere struct {
	centre vec
	radius float32
	colour vec
	mirror float32
}

func (s *sphere) distance(r ray) float32 {
	toCentre := s.centre.sub(r.from)
	along := toCentre.dot(r.dir)
	gap := s.radius*s.radius - toCentre.dot(toCentre) + along*along
	if gap < 0 || along <= sqrt(gap) {
		return far
	}
	return along - sqrt(gap)
}

func (s *sphere) surface(p vec) surface { return surface{p.sub(s.centre).unit(), s.colour, s.mirror} }

// floor is the chequered plane at height 0.
type floor struct{}

func (floor) distance(r ray) float32 {
	if r.dir.y >= 0 {
		return far
	}
	return -r.from.y / r.dir.y
}

func (floor) surface(p vec) surface {
	grey := 0.25 + 0.6*float32(int32(math.Floor(float64(p.x))+math.Floor(float64(p.z)))&1)
	return surface{vec{0, 1, 0}, vec{grey, grey, grey}, 0.15}
}
