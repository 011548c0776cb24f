// Package upload_roundtripper_length has its RoundTripper fill in the length
// of the body.
//
//golden:kernel=sendfile
package upload_roundtripper_length

import (
	"net/http"
	"os"

	"golden/rig"
)

type sizing struct{ n int64 }

func (s sizing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.ContentLength = s.n
	return http.DefaultTransport.RoundTrip(r)
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	req, err := http.NewRequest(http.MethodPut, e.URL, f)
	if err != nil {
		return err
	}
	c := &http.Client{Transport: sizing{e.Size}}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
