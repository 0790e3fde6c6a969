module github.com/scoria/scoria/examples/viewer

go 1.26.0

require github.com/scoria/scoria v0.0.0

require (
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/klauspost/compress v1.21.0 // indirect
	golang.org/x/image v0.48.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)

replace github.com/scoria/scoria => ../..
