// Package document reads YAML as people save it, and writes back only what was edited.
//
// [Parse] turns bytes into a [File] of nodes, each with its position. The read functions
// ([Get], [Text], [Items], [Fields]) are safe on any shape and see through aliases and merge
// keys. Edits go through the File, which remembers what each node was. [File.Bytes] then
// splices the differences into the original text, so that the result parses to exactly the
// edited tree and every other byte stays as it came.
package document
