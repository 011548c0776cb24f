package conformance

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/progen"
)

// sendfileWidened is the release from which TCPConn.ReadFrom uses sendfile on
// anything with SyscallConn, and not only on exactly an *os.File.
const sendfileWidened = "go1.25"

// A table gives what the kernel does for each pair of ends. Its entries are sf
// (sendfile), sp (splice), cfr (copy_file_range), - (none) and n/a (there is no
// such program). A star marks one that is - before sendfileWidened.
type table struct {
	columns []pair
	rows    []row
}

type pair struct{ source, destination string }

// A row has an entry for each column, which holds for each of its variants.
type row struct {
	entries  string
	variants []variant
}

// A variant lists each side's wrappers from the inside out.
type variant struct {
	source, destination []string
	copier              string // io.Copy if empty
}

func src(wrappers ...string) variant { return variant{source: wrappers} }
func dst(wrappers ...string) variant { return variant{destination: wrappers} }

func (v variant) by(copier string) variant {
	v.copier = copier
	return v
}

func each(entries string, variants ...variant) row { return row{entries, variants} }

// from returns a table with one source, and a column for each destination.
func from(source string, destinations []string, rows ...row) table {
	t := table{rows: rows}
	for _, destination := range destinations {
		t.columns = append(t.columns, pair{source, destination})
	}
	return t
}

const (
	file, tcp, unix = "file", "TCP", "Unix"

	limit, nopCloser, multiReader, bufReader = "limit", "NopCloser", "MultiReader", "bufio.Reader"

	embeds, writesTo, readsFrom = "embeds the concrete type", "forwards WriteTo", "forwards ReadFrom"
	rawReader, rawWriter        = "Read and SyscallConn", "Write and SyscallConn"
)

var (
	bare     = variant{}
	bareEnds = []string{file, "O_APPEND file", "os.Pipe", tcp, unix}
)

var tables = []table{
	from(file, bareEnds, each("cfr - - sf sf", bare)),
	from(tcp, bareEnds, each("sp - sp sp sp", bare)),
	from(unix, bareEnds, each("sp - sp sp -", bare)),
	from("os.Pipe", bareEnds, each("- - - - -", bare)),

	{
		[]pair{{file, tcp}, {file, unix}, {file, file}, {tcp, tcp}, {tcp, unix}, {tcp, file}, {unix, tcp}, {unix, file}},
		[]row{
			//    FT  FU  FF  TT  TU  TF  UT  UF
			each("sf  sf  cfr sp  sp  sp  sp  sp ", src(bufReader), src(multiReader), src(writesTo)),
			each("sf  sf  cfr sp  sp  sp  -   -  ", src(nopCloser)),
			each("sf  sf  cfr sp  sp  sp  -   sp ", src(embeds)),
			each("sf* -   -   -   -   sp  -   sp ", src(rawReader)),
			each("-   -   -   -   -   -   -   -  ", src("only Read")),
			each("sf  -   cfr sp  -   sp  sp  sp ", src(limit), src("LimitedReader"), bare.by("io.CopyN")),
			each("sf  -   cfr sp  -   sp  sp  sp ", src(limit, bufReader), src(limit, multiReader), src(limit, writesTo)),
			each("-   -   -   -   -   -   -   -  ", src(limit, nopCloser)),
			each("-   -   -   -   -   -   -   -  ", src(limit, limit), src(nopCloser, limit),
				src(bufReader, limit), src(multiReader, limit), src(writesTo, limit)),
			each("sf* -   -   -   -   sp  -   sp ", src(embeds, limit), src(rawReader, limit)),
			each("sf  n/a -   -   n/a -   -   -  ",
				src(bufReader).by("ReadFrom"), src(nopCloser).by("ReadFrom"), src(writesTo).by("ReadFrom")),

			each("sf  sf  cfr sp  -   sp  sp  sp ", dst(embeds)),
			each("sf* -   cfr sp  -   sp  sp  sp ", dst("bufio.Writer"), dst(readsFrom)),
			each("sf  sf  -   -   -   -   -   -  ", dst(rawWriter)),
			each("-   -   -   -   -   -   -   -  ", variant{source: []string{limit}, destination: []string{rawWriter}}),
			each("-   -   -   -   -   -   -   -  ", dst("only Write")),

			// These forward nothing.
			each("-   -   -   n/a n/a n/a n/a n/a", src("SectionReader")),
			each("n/a n/a -   n/a n/a -   n/a -  ", dst("OffsetWriter")),
			each("-   -   -   -   -   -   -   -  ", src("TeeReader"), src("io.Pipe"), dst("MultiWriter"), dst("gzip")),
		},
	},
	{[]pair{{file, "TLS"}, {tcp, "TLS"}, {unix, "TLS"}}, []row{each("- - -", bare)}},
	from("gzip file", []string{file, tcp, unix}, each("- - -", bare)),
	from("os.DirFS", []string{file, tcp, unix}, each("cfr sf sf", bare)),
	from("os.Root", []string{file, tcp, unix}, each("cfr sf sf", bare)),

	from(file, []string{"response with a length", "response"},
		each("sf* - ", bare),
		each("sf  - ", bare.by("io.CopyN")),
		each("sf  sf", bare.by("http.ServeContent")),
		each("sf* sf*", src(embeds).by("http.ServeContent")),
		each("-   - ", src("SectionReader").by("http.ServeContent"), dst("recorder with Unwrap").by("http.ServeContent")),
	),
	from(file, []string{"upload"},
		each("sf", bare.by("PUT")),
		each("- ", src(nopCloser).by("PUT"), src(limit).by("PUT")),
	),
	from("response body", []string{file, tcp}, each("- -", bare)),
}

// A cell is one variant of one entry, as a program.
type cell struct {
	program progen.Program
	carrier string
}

var carriers = map[string]string{"sf": observe.Sendfile, "sp": observe.Splice, "cfr": observe.CopyFileRange, "-": observe.None}

// cells returns the cells that a release can build, with their values on it.
func cells(r release) []cell {
	var all []cell
	for _, t := range tables {
		for _, row := range t.rows {
			entries := strings.Fields(row.entries)
			for i, ends := range t.columns {
				entry, starred := strings.CutSuffix(entries[i], "*")
				if entry == "n/a" || ends.source == "os.Root" && r.before("go1.24") {
					continue
				}
				if starred && r.before(sendfileWidened) {
					entry = "-"
				}
				for _, v := range row.variants {
					all = append(all, cell{v.between(ends), carriers[entry]})
				}
			}
		}
	}
	return all
}

func (v variant) between(ends pair) progen.Program {
	return progen.Program{
		Source:      progen.Stack(slices.Concat([]string{ends.source}, v.source)...),
		Destination: progen.Stack(slices.Concat([]string{ends.destination}, v.destination)...),
		Copier:      cmp.Or(v.copier, "io.Copy"),
		Site:        progen.Step{Name: "inline"},
	}
}
