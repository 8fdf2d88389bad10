package main

//go:generate go tool gouda gen

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/compiler/load"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/kernel"
)

// A report is what gouda info found. Its JSON names are for other programs to rely on.
type report struct {
	Gouda       string          `json:"gouda"`
	Go          string          `json:"go"`
	Platform    string          `json:"platform"`
	Environment []string        `json:"environment"`
	Driver      libraryReport   `json:"driver"`
	NoGPU       string          `json:"noGPU,omitempty"`        // why there is none
	Default     string          `json:"default,omitempty"`      // what cuda.Open("") gives
	Error       string          `json:"defaultError,omitempty"` // or why it fails
	Devices     []deviceReport  `json:"devices"`
	Libraries   []libraryReport `json:"libraries"`
}

type libraryReport struct {
	Name     string   `json:"name"`
	Variable string   `json:"variable"` // names its file outright
	Path     string   `json:"path,omitempty"`
	Version  string   `json:"version,omitempty"`
	Error    string   `json:"error,omitempty"`
	Tried    []string `json:"tried,omitempty"`
}

type deviceReport struct {
	ID              string `json:"id"`
	Model           string `json:"model"`
	Capability      string `json:"computeCapability,omitempty"`
	PCIAddress      string `json:"pciAddress,omitempty"`
	Memory          int    `json:"memoryBytes"`
	Multiprocessors int    `json:"multiprocessors"`
	Kernel          string `json:"kernel"` // "ok", or what went wrong
}

func infoCommand(flags *flag.FlagSet, args []string, out io.Writer) error {
	asJSON := flags.Bool("json", false, "print JSON")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		flags.Usage()
		return errUsage
	}
	r := inspect()
	if *asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(r); err != nil {
			return err
		}
	} else {
		r.print(out)
	}
	if r.Error != "" || slices.ContainsFunc(r.Devices, func(d deviceReport) bool { return d.Kernel != "ok" }) {
		return errors.New("gouda info: a device does not work")
	}
	return nil
}

func inspect() report {
	r := report{Gouda: goudaVersion(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Environment: []string{}}
	// Only these, since the report is for pasting in public.
	variables := []string{"CUDA_VISIBLE_DEVICES", "CUDA_HOME", "CUDA_PATH", "LD_LIBRARY_PATH", "GOUDA_DEVICE", dl.Driver.Env}
	for _, library := range dl.Optional {
		r.Libraries, variables = append(r.Libraries, inspectLibrary(library)), append(variables, library.Env)
	}
	for _, name := range variables {
		if value, set := os.LookupEnv(name); set {
			r.Environment = append(r.Environment, name+"="+value)
		}
	}
	r.Driver = inspectLibrary(dl.Driver)
	if version, err := cuda.DriverVersion(); err == nil {
		r.Driver.Version = "CUDA " + version.String()
	}

	// This stays open to the end, since starting a GPU's context is slow.
	if dev, err := cuda.Open(""); err != nil {
		r.Error = err.Error()
	} else {
		defer dev.Close()
		r.Default = dev.Info().ID
	}
	infos, err := cuda.Devices()
	if err != nil {
		r.NoGPU, infos = err.Error(), []cuda.Info{cpuInfo()}
	} else if !infos[0].IsGPU {
		r.NoGPU = "the driver was not loaded"
		if _, err := cuda.Open("gpu"); err != nil && r.Driver.Path != "" {
			r.NoGPU = err.Error()
		}
	}
	for _, info := range infos {
		d := deviceReport{ID: info.ID, Model: info.Model, PCIAddress: info.PCIAddress, Memory: info.Memory, Multiprocessors: info.Multiprocessors, Kernel: "ok"}
		if info.IsGPU {
			d.Capability = fmt.Sprintf("%d.%d", info.Major, info.Minor)
		}
		if err := tryKernel(info.ID); err != nil {
			d.Kernel = err.Error()
		}
		r.Devices = append(r.Devices, d)
	}
	return r
}

func cpuInfo() cuda.Info {
	dev, err := cuda.Open("cpu")
	if err != nil {
		return cuda.Info{ID: "cpu"} // tryKernel will say why
	}
	defer dev.Close()
	return dev.Info()
}

func goudaVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(build.Deps, &build.Main) {
			if m.Path == load.Module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(unknown)"
}

func inspectLibrary(library *dl.Library) libraryReport {
	r := libraryReport{Name: library.Name, Variable: library.Env}
	path, err := library.Load()
	if err == nil {
		r.Path = path
		return r
	}
	r.Error = err.Error()
	if failure, ok := errors.AsType[*dl.LoadError](err); ok && len(failure.Tried) > 0 {
		if r.Error = "found, and broken"; errors.Is(err, dl.ErrNotInstalled) {
			r.Error = "not found"
		}
		for _, attempt := range failure.Tried {
			r.Tried = append(r.Tried, fmt.Sprintf("%s: %v", attempt.Path, attempt.Err))
		}
	}
	return r
}

//gouda:kernel
func squares(t kernel.Thread, x []int) {
	for i := range t.Range(len(x)) {
		x[i] = i * i
	}
}

func tryKernel(id string) error {
	dev, err := cuda.Open(id)
	if err != nil {
		return err
	}
	defer dev.Close()
	s := dev.Stream()
	x, err := cuda.Make[int](s, 1000)
	if err != nil {
		return err
	}
	if err := launchSquares(s, cuda.Over(x.Len()), x); err != nil {
		return err
	}
	values, err := cuda.Download(s, x)
	if err != nil {
		return err
	}
	for i, v := range values {
		if v != i*i {
			return fmt.Errorf("wrong answer: %d squared is not %d", i, v)
		}
	}
	return x.Free()
}

func (r report) print(out io.Writer) {
	fmt.Fprintf(out, "gouda %s, %s, %s\n", r.Gouda, r.Go, r.Platform)
	for _, setting := range r.Environment {
		fmt.Fprintf(out, "  %s\n", setting)
	}
	fmt.Fprintln(out, "\ndevices")
	for _, d := range r.Devices {
		facts := []string{d.Model, fmt.Sprintf("%.1f GiB", float64(d.Memory)/(1<<30)), fmt.Sprint(d.Multiprocessors, " cores")}
		if d.Capability != "" {
			facts = append(facts[:2], fmt.Sprint(d.Multiprocessors, " multiprocessors"), "compute capability "+d.Capability, "PCI "+d.PCIAddress)
		}
		if d.ID == r.Default {
			d.ID += " (default)"
		}
		fmt.Fprintf(out, "  %s: %s\n    test kernel: %s\n", d.ID, strings.Join(facts, ", "), d.Kernel)
	}
	if r.NoGPU != "" {
		fmt.Fprintf(out, "  no GPU: %s\n", r.NoGPU)
	}
	if r.Error != "" {
		fmt.Fprintf(out, "  no default: %s\n", r.Error)
	}
	fmt.Fprintln(out, "\ndriver")
	r.Driver.print(out)
	fmt.Fprintln(out, "\noptional libraries")
	for _, library := range r.Libraries {
		library.print(out)
	}
}

func (r libraryReport) print(out io.Writer) {
	switch {
	case r.Version != "":
		fmt.Fprintf(out, "  %s: %s, for up to %s\n", r.Name, r.Path, r.Version)
	case r.Error == "":
		fmt.Fprintf(out, "  %s: %s\n", r.Name, r.Path)
	default:
		fmt.Fprintf(out, "  %s: %s ($%s can name its file)\n", r.Name, r.Error, r.Variable)
	}
	for _, place := range r.Tried {
		fmt.Fprintf(out, "    tried %s\n", place)
	}
}
