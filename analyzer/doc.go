// Package analyzer defines an Analyzer that reports copies which lose
// sendfile, splice or copy_file_range.
//
// io.Copy hands a copy between files and sockets to the kernel, but only if it
// can see both ends. One wrapper, such as a byte counter or a status recorder,
// turns that off:
//
//	io.Copy(conn, f)              // sendfile
//	io.Copy(conn, &counter{r: f}) // Read and Write, through user memory
//
// The analyzer follows values into each copy, across functions and packages,
// and runs the standard library's dispatch for Linux on the pair that it finds.
// A wrapper is judged by what its methods do. What cannot be followed is
// unknown, and is not reported.
//
// [Checks] lists the checks. Two directives steer them:
//
//	//zcvet:ignore REASON   accepts the findings on a line, or about a type
//	//zcvet:require         demands a kernel copy of a statement or a function
package analyzer
