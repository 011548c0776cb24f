// Package pins holds //zcvet:require to the kernel, on programs that are written to deceive it.
//
// Each archive in testdata is a family of programs. Its comment is their template, and each
// file fills that in: its leading indented lines for $body, and the rest after it. A program
// in the folder holds takes a kernel path, and its pin must hold. One in fails takes none, and
// its pin must fail. The other files are shared packages. The test runs each program to check its label.
//
// Package progen writes further programs, whose verdict must not be kernel.
package pins
