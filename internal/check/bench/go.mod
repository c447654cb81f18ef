module github.com/nugo-gpu/nugo/internal/check/bench

go 1.26.0

require (
	github.com/ebitengine/purego v0.11.3
	github.com/nugo-gpu/nugo v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/google/pprof v0.0.0-20261207092506-5fc685c84086 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)

replace github.com/nugo-gpu/nugo => ../../..
