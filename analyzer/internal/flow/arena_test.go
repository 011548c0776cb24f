package flow

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSlabHandsOutZeroedDisjointValues(t *testing.T) {
	var s slab[int]
	for range 2 {
		var all [][]int
		for total, n := 0, 0; total < 2*maxChunks*chunkSize; total, n = total+n, (n+1)%(chunkSize/3) {
			taken := s.take(n)
			require.Equal(t, make([]int, n), taken)
			require.Equal(t, n, cap(taken))
			all = append(all, taken)
			for i := range taken {
				taken[i] = len(all)
			}
		}
		for i, taken := range all {
			for _, v := range taken {
				require.Equal(t, i+1, v)
			}
		}
		s.reset()
	}
}
