package report

const detourTitle = "Going round middleware"

// detour is the repair for a dependency's wrapper of the ResponseWriter. Unwrapping
// the writer is none: it skips work, such as compression, that the headers have promised.
// The path is a constant in the test itself, which is what lets the analysis tell the routes apart.
const detour = `
Send the download's requests to the handler that the middleware wraps. They then go
without it, so do this for compression, say, and never for a check of access.
In place of h = middleware(h), with the download's own path:

    bare, wrapped := h, middleware(h)
    h = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
        if strings.HasPrefix(r.URL.Path, "/files/") {
            bare.ServeHTTP(w, r)
            return
        }
        wrapped.ServeHTTP(w, r)
    })

If a router applies it with Use, move that Use into a group that the download is not in.
If the writer is the framework's own, let bare be a plain net/http handler for the files.
`
