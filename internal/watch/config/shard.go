package config

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// ShardOf returns which of count shards watches a camera: the one whose hash with the name is
// highest. A new shard thus takes its share from the others, and nothing else moves. Processes of
// different versions run side by side, so the hash must never change.
func ShardOf(camera string, count int) (shard int) {
	var highest uint64
	for i := range count {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s", i, camera))
		if score := binary.BigEndian.Uint64(sum[:]); score > highest {
			shard, highest = i, score
		}
	}
	return shard
}
