// Package service is the client of a service that is reached by TLS.
package service

import (
	"net/http"
	"os"
)

const API = "https://example.com/v1"

// Upload sends to a URL that the service has handed out.
func Upload(url string) {
	f, _ := os.Open("big")
	http.Post(url, "video/mp4", f)
}

func Mirror(host string) {
	f, _ := os.Open("big")
	http.Post("http://"+host, "video/mp4", f) // want `chunked: the request has no ContentLength`
}
