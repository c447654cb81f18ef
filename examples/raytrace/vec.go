package main

import "math"

// A vec is a point, a direction or a colour.
type vec struct{ x, y, z float32 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) mul(b vec) vec       { return vec{a.x * b.x, a.y * b.y, a.z * b.z} }
func (a vec) scale(f float32) vec { return vec{a.x * f, a.y * f, a.z * f} }
func (a vec) dot(b vec) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) unit() vec           { return a.scale(1 / sqrt(a.dot(a))) }

// reflect mirrors a in the plane whose unit normal is n.
func (a vec) reflect(n vec) vec { return a.sub(n.scale(2 * a.dot(n))) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
