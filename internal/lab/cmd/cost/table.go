package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// A row holds the medians of one tool under one driver.
type row struct {
	driver              driver
	tool                string
	seconds, mebibytes  float64
	cpuRatio, peakRatio float64
	findings            int
}

func summarize(d driver, name string, samples, floor []sample) row {
	var seconds, mebibytes, cpuRatios, peakRatios []float64
	for i, s := range samples {
		seconds = append(seconds, s.cpu.Seconds())
		mebibytes = append(mebibytes, float64(s.peak)/(1<<20))
		cpuRatios = append(cpuRatios, float64(s.cpu)/float64(floor[i].cpu))
		peakRatios = append(peakRatios, float64(s.peak)/float64(floor[i].peak))
	}
	return row{d, name, median(seconds), median(mebibytes), median(cpuRatios), median(peakRatios), samples[0].findings}
}

func median(values []float64) float64 {
	slices.Sort(values)
	n := len(values)
	return (values[(n-1)/2] + values[n/2]) / 2
}

func printTable(out io.Writer, rows []row) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "driver\ttool\tCPU\tratio\tpeak memory\tratio\tfindings")
	for _, r := range rows {
		fmt.Fprintf(w, "%s\t%s\t%.2f s\t%.2f\t%.0f MiB\t%.2f\t%d\n",
			r.driver, r.tool, r.seconds, r.cpuRatio, r.mebibytes, r.peakRatio, r.findings)
	}
	return w.Flush()
}
