// Spends its time as its argument says, always under main.outer.
package main

import (
	"os"
	"runtime"
	"syscall"
	"time"
)

type counter struct{ total uint64 }

func mix(n uint64) uint64 {
	return n*6364136223846793005 + n>>7 // INLINED
}

//go:noinline
func (c *counter) hot() {
	for i := 0; i < 100000; i++ {
		c.total = mix(c.total) // CALL
	}
}

//go:noinline
func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
	} else {
		new(counter).hot()
	}
}

//go:noinline
func clock() {
	for i := 0; i < 10000; i++ {
		time.Now()
	}
}

var buffer = make([]byte, 1<<16)

// runtime.Stack does its work on the system stack.
//
//go:noinline
func system() {
	for i := 0; i < 100; i++ {
		runtime.Stack(buffer, false)
	}
}

var work = map[string]func(){
	"hot":    func() { descend(3) },
	"deep":   func() { descend(5000) },
	"clock":  clock,
	"system": system,
}

func busy() bool {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano() < 300e6
}

//go:noinline
func outer(done chan bool) {
	for busy() {
		work[os.Args[1]]()
	}
	done <- true
}

func main() {
	done := make(chan bool)
	go outer(done)
	<-done
}
