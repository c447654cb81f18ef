module github.com/nugo-gpu/nugo/internal/check/bench

go 1.26.0

require (
	github.com/ebitengine/purego v0.11.3
	github.com/nugo-gpu/nugo v0.0.0
	github.com/stretchr/testify v1.12.1
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect

replace github.com/nugo-gpu/nugo => ../../..
