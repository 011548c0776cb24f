package bench

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// A Report is the outcome of a run. Its JSON form is zcref's -json.
type Report struct {
	Machine   Machine    `json:"machine"`
	Rounds    int        `json:"rounds"`
	Workloads []Workload `json:"workloads"`
	Notes     []string   `json:"notes,omitempty"` // what was left out, and why
}

// Machine says where a run took place.
type Machine struct {
	Go         string  `json:"go"`
	Kernel     string  `json:"kernel"`
	Processor  string  `json:"processor"`
	Cores      int     `json:"cores"`
	Congestion string  `json:"tcp_congestion_control"` // BBR's pacing timers show in the CPU time
	Nginx      string  `json:"nginx,omitempty"`
	OtherLoad  float64 `json:"other_load"` // cores that other work kept busy, on average
}

// A Workload holds the results of servers that took turns at one task.
type Workload struct {
	Name      string   `json:"name"`
	Title     string   `json:"title"`
	FileBytes int64    `json:"file_bytes"`
	Transfers int      `json:"transfers"` // in a round
	Results   []Result `json:"results"`
}

// A Result is how one server did with one client.
type Result struct {
	Server    string  `json:"server"`
	Client    Client  `json:"client"`
	CPU       float64 `json:"cpu_ms_per_gib"` // the median of the rounds
	CPUMin    float64 `json:"cpu_ms_per_gib_min"`
	CPUMax    float64 `json:"cpu_ms_per_gib_max"`
	MiBPerSec float64 `json:"mib_per_s"`
	// These two are missing where tracing is impossible.
	Syscalls int    `json:"syscalls_per_transfer,omitempty"`
	MovedBy  string `json:"moved_by,omitempty"` // a system call, or UserSpace
}

// UserSpace is [Result.MovedBy] for a payload that took no kernel path.
const UserSpace = "user space"

func describeMachine(nginx string) Machine {
	m := Machine{
		Go:         runtime.Version(),
		Kernel:     firstLine("/proc/sys/kernel/osrelease"),
		Processor:  runtime.GOARCH,
		Cores:      runtime.NumCPU(),
		Congestion: firstLine("/proc/sys/net/ipv4/tcp_congestion_control"),
	}
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			m.Processor = strings.TrimSpace(value)
		}
	}
	if nginx != "" {
		version, _ := exec.Command(nginx, "-v").CombinedOutput() // a broken one shows when started
		m.Nginx = strings.TrimPrefix(strings.TrimSpace(string(version)), "nginx version: ")
	}
	return m
}

// servers returns the first result of each server, in order.
func (w Workload) servers() []Result {
	var first []Result
	for _, r := range w.Results {
		if !slices.ContainsFunc(first, func(seen Result) bool { return seen.Server == r.Server }) {
			first = append(first, r)
		}
	}
	return first
}

func (w Workload) find(server string, client Client) (Result, bool) {
	for _, r := range w.Results {
		if r.Server == server && r.Client == client {
			return r, true
		}
	}
	return Result{}, false
}

// comparisons are the pairs whose ratio of CPU time is worth a line.
var comparisons = [][2]string{
	{"serve-wrapped", "serve-raw"},
	{"http-wrapped", "http-counted"},
	{"proxy-wrapped", "proxy-raw"},
	{"serve-zerocopy", "serve-raw"},
	{"http-zerocopy", "http-raw"},
	{"proxy-zerocopy", "proxy-raw"},
	{"proxy-zerocopy", "proxy-metered"},
	{"proxy-zerocopy", "proxy-wrapped"},
	{"serve-sendfile", "nginx"},
	{"serve-raw", "nginx"},
}

// Tables formats the report as Markdown that also reads well in a terminal.
func (r *Report) Tables() string {
	var b strings.Builder
	m := r.Machine
	fmt.Fprintf(&b, "%s, Linux %s, %d cores (%s), TCP %s, %s.\n", m.Go, m.Kernel, m.Cores, m.Processor, m.Congestion, cmp.Or(m.Nginx, "no nginx"))
	fmt.Fprintf(&b, "Other work kept %.2f cores busy. Medians of %d rounds.\n", m.OtherLoad, r.Rounds)
	b.WriteString("CPU is the server's, in ms per GiB, with its range over the rounds.\nCalls are its system calls per transfer.\n")
	for _, note := range r.Notes {
		fmt.Fprintln(&b, note)
	}
	for _, w := range r.Workloads {
		fmt.Fprintf(&b, "\n### %s\n\n", w.Title)
		writeTable(&b, 2, w.figures())
		if rows := w.ratios(); len(rows) > 1 {
			b.WriteString("\n")
			writeTable(&b, 1, rows)
		}
	}
	return b.String()
}

func (w Workload) figures() [][]string {
	rows := [][]string{{"Server", "Moved by"}}
	for _, client := range clients {
		rows[0] = append(rows[0], "CPU, "+string(client), "Range", "MiB/s", "Calls")
	}
	for _, s := range w.servers() {
		row := []string{s.Server, s.MovedBy}
		for _, client := range clients {
			cells := make([]string, 4)
			if r, ok := w.find(s.Server, client); ok {
				cells[0] = fmt.Sprintf("%.0f", r.CPU)
				cells[1] = fmt.Sprintf("%.0f-%.0f", r.CPUMin, r.CPUMax)
				cells[2] = fmt.Sprintf("%.0f", r.MiBPerSec)
				if r.Syscalls > 0 {
					cells[3] = fmt.Sprint(r.Syscalls)
				}
			}
			row = append(row, cells...)
		}
		rows = append(rows, row)
	}
	return rows
}

func (w Workload) ratios() [][]string {
	rows := [][]string{{"Ratio of CPU"}}
	for _, client := range clients {
		rows[0] = append(rows[0], string(client))
	}
	for _, pair := range comparisons {
		cells := make([]string, len(clients))
		for i, client := range clients {
			over, ok1 := w.find(pair[0], client)
			under, ok2 := w.find(pair[1], client)
			if ok1 && ok2 {
				cells[i] = fmt.Sprintf("%.2f", over.CPU/under.CPU)
			}
		}
		if slices.Max(cells) != "" {
			rows = append(rows, append([]string{pair[0] + " / " + pair[1]}, cells...))
		}
	}
	return rows
}

// writeTable aligns the first textColumns to the left, and the rest to the right.
func writeTable(b *strings.Builder, textColumns int, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		if i < textColumns {
			rule[i], widths[i] = strings.Repeat("-", width), -width
		} else {
			rule[i] = strings.Repeat("-", width-1) + ":"
		}
	}
	for _, row := range slices.Insert(rows, 1, rule) {
		for i, cell := range row {
			fmt.Fprintf(b, "| %*s ", widths[i], cell)
		}
		b.WriteString("|\n")
	}
}
