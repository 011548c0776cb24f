// Package upload sends a file with no length through clients of several origins.
package upload

import (
	"net/http"
	"os"
	"time"
)

func request(url string) *http.Request {
	f, _ := os.Open("big")
	req, _ := http.NewRequest(http.MethodPut, url, f)
	return req
}

func Default(url string) {
	http.DefaultClient.Do(request(url)) // want `chunked: the request has no ContentLength`
}

var shared = &http.Client{Timeout: time.Minute}

func Variable(url string) {
	shared.Do(request(url)) // want `chunked: the request has no ContentLength`
}

type Uploader struct{ client *http.Client }

func New() *Uploader { return &Uploader{client: &http.Client{Timeout: time.Minute}} }

func (u *Uploader) Put(url string) {
	u.client.Do(request(url)) // want `chunked: the request has no ContentLength`
}

type local struct{ client *http.Client }

func newLocal() *local { return &local{client: &http.Client{}} }

func Local(url string) {
	newLocal().client.Do(request(url)) // want `chunked: the request has no ContentLength`
}

func Given(client *http.Client, url string) {
	client.Do(request(url)) // want `chunked: the request has no ContentLength`
}

func Encrypted(name string) {
	http.DefaultClient.Do(request("https://example.com/" + name))
}
