package store

import (
	"context"
	"io"
	"net/http"
	"time"
)

type Client struct {
	url string
	hc  *http.Client
}

func New(url string) *Client { return &Client{url, &http.Client{Timeout: time.Minute}} }
func (c *Client) Put(ctx context.Context, body io.Reader, size int64) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, c.url, body)
	if err != nil {
		return err
	}
	req.ContentLength = size
	req.Header.Set("Accept", "*/*")
	return c.do(req)
}

func (c *Client) do(req *http.Request) error {
	resp, err := c.hc.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
