// Package polynomial has nugo's own approximations of package math's functions: their constants, and as IR those that goroutines use.
package polynomial

import "github.com/nugo-gpu/nugo/internal/ir"

// A Precision holds the constants for one floating-point kind. The polynomials,
// lowest power first, are weighted minimax fits, rounded one coefficient at a time.
type Precision struct {
	Fraction, Bias int
	Ln2, HalfPi    []float64 // sums of parts whose products with a small whole number are exact
	ExpLimit       float64   // beyond it, exp is 0 or infinite
	ErfLimit       float64   // beyond it, erf is 1
	SinLimit       float64   // beyond it, HalfPi is too short
	Exp            []float64 // (exp(r) - 1 - r) / r², for |r| <= ln(2)/2
	Log            []float64 // (log((1+s)/(1-s))/s - 2) / s², in s², for |s| <= 3 - 2√2
	Erf            []float64 // -log(erfc(a)) / a, up to ErfLimit
	Sin            []float64 // (sin(r)/r - 1) / r², in r², for |r| <= π/2
}

// Precisions has the constants of each kind.
var Precisions = map[ir.Kind]Precision{
	ir.F64: {
		Fraction: 52, Bias: 1023, ExpLimit: 750, ErfLimit: 5.95, SinLimit: 1 << 19,
		Ln2:    []float64{0.6931471803691238, 1.9082149292705877e-10},
		HalfPi: []float64{1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32},
		Exp: []float64{0.5, 0.16666666666666677, 0.041666666666666685, 0.008333333333321445, 0.0013888888888872934, 0.0001984126988655422,
			2.4801587350468702e-05, 2.7557243807529823e-06, 2.755725036369771e-07, 2.5109169535964926e-08, 2.0922306653808417e-09},
		Log: []float64{0.6666666666666734, 0.39999999999416647, 0.2857142874203317, 0.2222219860371634, 0.18183562965259698,
			0.1531408081562988, 0.14795684274671558},
		Erf: []float64{1.1283791670955123, 0.6366197723676577, 0.10277260329752591, -0.01912844690707972, -0.0002091958831094687,
			0.0016962151550634654, -0.0005901684931402823, 2.602633244928555e-05, 6.412018293357733e-05, -2.9020027496375338e-05,
			2.3815843384704395e-06, 4.002803030001452e-06, -2.79224291420799e-06, 1.0895671894936402e-06, -2.9500912713830153e-07,
			5.709106449902984e-08, -7.536116240158513e-09, 5.565502632416362e-10, 3.920165785993052e-12, -5.504752007248115e-12,
			5.197814113341248e-13, -1.7523237858993396e-14},
		Sin: []float64{-0.16666666666666666, 0.008333333333333208, -0.00019841269841213368, 2.755731921174436e-06,
			-2.5052106921607226e-08, 1.6058941902674424e-10, -7.643043433666535e-13, 2.7216775475467946e-15},
	},
	ir.F32: {
		Fraction: 23, Bias: 127, ExpLimit: 105, ErfLimit: 3.95, SinLimit: 8000,
		Ln2:    []float64{0.693115234375, 3.1946184945309415e-05},
		HalfPi: []float64{1.5703125, 0.0004837512969970703, 7.549533620476723e-08, 2.5632829192545614e-12, 6.123233995736766e-17},
		Exp:    []float64{0.5, 0.166665435, 0.0416664481, 0.00836654194, 0.00139365427},
		Log:    []float64{0.666667759, 0.399775833, 0.298708081},
		Erf:    []float64{1.12837923, 0.636616051, 0.102817327, -0.0193297453, 0.000216592627, 0.00124415779, -0.000378399622, 4.03631166e-05},
		Sin:    []float64{-0.166666597, 0.00833306927, -0.000198097798, 2.60610955e-06},
	},
}
