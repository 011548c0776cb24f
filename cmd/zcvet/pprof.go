package main

import (
	"bytes"
	"errors"
	"flag"
	"runtime"
	"runtime/pprof"
	"runtime/trace"

	"github.com/zcvet/zcvet/internal/host/rewrite"
)

// profiles are the files in which zcvet records its own run.
type profiles struct{ cpu, memory, trace string }

func (p *profiles) register(flags *flag.FlagSet) {
	flags.StringVar(&p.cpu, "cpuprofile", "", "write a CPU profile of zcvet itself to `file`")
	flags.StringVar(&p.memory, "memprofile", "", "write a memory profile of zcvet itself to `file`")
	flags.StringVar(&p.trace, "trace", "", "write an execution trace of zcvet itself to `file`")
}

// start begins to record. The files are written by stop.
func (p profiles) start() (stop func() error, err error) {
	var cpu, memory, events bytes.Buffer
	if p.cpu != "" {
		err = pprof.StartCPUProfile(&cpu)
	}
	if p.trace != "" {
		err = errors.Join(err, trace.Start(&events))
	}
	return func() (err error) {
		pprof.StopCPUProfile()
		trace.Stop()
		if p.memory != "" {
			runtime.GC() // the profile is as of the last collection
			err = pprof.WriteHeapProfile(&memory)
		}
		for path, data := range map[string][]byte{p.cpu: cpu.Bytes(), p.memory: memory.Bytes(), p.trace: events.Bytes()} {
			if path != "" {
				err = errors.Join(err, rewrite.Replace(path, data))
			}
		}
		return err
	}, err
}
