// Package opt holds the passes from IR to IR.
package opt
