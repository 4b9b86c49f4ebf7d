package count

// Partition returns which of n reducers Hadoop's HashPartitioner gives a word to.
func Partition(word []byte, n int) int {
	hash := int32(1)
	for _, b := range word {
		hash = 31*hash + int32(int8(b))
	}
	return int(uint32(hash&0x7fffffff) % uint32(n))
}
