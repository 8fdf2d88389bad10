// Package manual holds the tests of the README and the pages under docs.
package manual
