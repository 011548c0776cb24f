package bench

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	margin      = 16
	labelWidth  = 112
	panelWidth  = 320 // one client's bars and their figures
	barWidth    = 260 // the longest bar
	rowHeight   = 20
	chartWidth  = 2*margin + labelWidth + 2*panelWidth
	kernelColor = "#1f77b4"
	userColor   = "#e8833a"
	otherColor  = "#999999" // not traced
)

// SVG draws the CPU per GiB of each server, with a panel for each client. It
// shows the large file from a warm cache and through the proxy, or, if the run
// had neither, all that it had.
func (r *Report) SVG() string {
	shown := slices.DeleteFunc(slices.Clone(r.Workloads), func(w Workload) bool {
		return w.Name != "large-warm" && w.Name != "proxy"
	})
	if len(shown) == 0 {
		shown = r.Workloads
	}

	const title = "Server CPU in ms per GiB (less is better)"
	var c canvas
	y := margin + 14
	c.text(margin, y, `font-size="16" font-weight="bold"`, title)
	for i, key := range [][2]string{{kernelColor, "sendfile or splice"}, {userColor, UserSpace}} {
		x := chartWidth - 270 + 150*i
		c.bar(x, y, 14, key[0])
		c.text(x+20, y, "", key[1])
	}
	var most float64
	for _, w := range shown {
		for _, result := range w.Results {
			most = max(most, result.CPU)
		}
	}
	for _, w := range shown {
		y = c.workload(y+2*rowHeight, w, most)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="12" fill="#222222">
<title>%s</title>
<rect width="100%%" height="100%%" fill="#ffffff"/>
%s</svg>
`, chartWidth, y+margin, title, c.String())
}

type canvas struct{ strings.Builder }

// workload draws w from the baseline y down, and returns its last baseline. The
// figure most gets the longest bar.
func (c *canvas) workload(y int, w Workload, most float64) int {
	panelX := func(i int) int { return margin + labelWidth + i*panelWidth }
	c.text(margin, y, `font-size="13" font-weight="bold"`, w.Title)
	y += rowHeight
	for i, client := range clients {
		c.text(panelX(i), y, `fill="#666666"`, "client: "+string(client))
	}
	for _, s := range w.servers() {
		y += rowHeight
		c.text(panelX(0)-8, y, `text-anchor="end"`, s.Server)
		for i, client := range clients {
			if r, ok := w.find(s.Server, client); ok {
				width := max(1, int(r.CPU/most*barWidth))
				c.bar(panelX(i), y, width, colorOf(r))
				c.text(panelX(i)+width+6, y, "", fmt.Sprintf("%.0f", r.CPU))
			}
		}
	}
	return y
}

func colorOf(r Result) string {
	switch r.MovedBy {
	case "":
		return otherColor
	case UserSpace:
		return userColor
	}
	return kernelColor
}

func (c *canvas) text(x, baseline int, attributes, text string) {
	fmt.Fprintf(c, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, baseline, attributes, html.EscapeString(text))
}

func (c *canvas) bar(x, baseline, width int, color string) {
	fmt.Fprintf(c, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"14\" fill=\"%s\"/>\n", x, baseline-11, width, color)
}
