package cl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// installed returns the library of a driver on this machine.
func installed(t *testing.T) string {
	libraries := readICDs(DefaultSearch().ICDs)
	require.NotEmpty(t, libraries, "install an OpenCL driver")
	return libraries[0]
}

// The calls go through the driver's own dispatch table, so a wrong slot would crash or fail.
func TestDriverWithoutLoaderOrICD(t *testing.T) {
	found, notes := Search{Loaders: []string{"libNoSuchLoader.so"}, ICDs: t.TempDir(), Vendors: []string{installed(t)}}.Platforms()
	require.Len(t, found, 1, notes)
	p := found[0]
	must := func(err error) { t.Helper(); require.NoError(t, err) }
	devices, err := p.Devices()
	must(err)
	info, err := p.Describe(devices[0])
	must(err)
	require.True(t, info.Usable)
	c, err := p.NewContext(devices[0])
	must(err)
	q, err := p.NewQueue(c, devices[0])
	must(err)
	prog, err := p.NewProgram(c, "__kernel void f(__global char *a) { a[get_global_id(0)] += 1; }")
	must(err)
	must(p.Build(prog, "-cl-kernel-arg-info"))
	k, err := p.NewKernel(prog, "f")
	must(err)
	params, err := p.Parameters(k)
	must(err)
	require.Equal(t, []Parameter{{Name: "a", Type: "char*"}}, params)

	whole, err := p.NewBuffer(c, 2*info.Align)
	must(err)
	part, err := p.NewSubBuffer(whole, info.Align, 4)
	must(err)
	pin, host, err := p.NewPinned(c, q, 4)
	must(err)
	host[0] = 40
	_, err = p.Fill(q, part, 0, 4, 7, nil)
	must(err)
	_, err = p.Write(q, part, 1, host[:1], nil)
	must(err)
	_, err = p.Move(q, whole, info.Align+3, whole, info.Align+1, 1, nil)
	must(err)
	must(p.SetMem(k, 0, part))
	_, err = p.Launch(q, k, &Range{Dims: 1, Global: [3]int64{3}}, nil)
	must(err)
	e, err := p.Read(q, whole, info.Align, host, nil)
	must(err)
	must(p.Flush(q))
	must(p.Wait(e))
	require.Equal(t, []byte{8, 41, 8, 40}, host)
	_, _, end := p.Times(e)
	require.Positive(t, end)
	p.ReleasePinned(q, pin, host)
}

func TestICDFilesWithoutLoader(t *testing.T) {
	dir := t.TempDir()
	found, notes := Search{ICDs: dir}.Platforms()
	require.Empty(t, found)
	require.Contains(t, strings.Join(notes, "\n"), "no .icd file in "+dir)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.icd"), []byte("libGone.so\n"), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "b.icd"), []byte(installed(t)+"\r\n"), 0o666))
	found, notes = Search{ICDs: dir}.Platforms()
	require.Len(t, found, 1)
	require.Contains(t, notes[0], "libGone.so")
}

func TestVendorsFolderRulesOutOtherDrivers(t *testing.T) {
	t.Setenv("OCL_ICD_VENDORS", t.TempDir())
	require.Empty(t, DefaultSearch().Vendors)
}
