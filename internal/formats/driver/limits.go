package driver

// The limits on what a compressed file may expand to.
const (
	MaxArchiveBytes = 16 << 30
	// MaxArchiveRatio is how many times its own size a file may expand to, once past ArchiveRatioFloor bytes.
	// A padded .dbf honestly reaches a hundred or two; deflate can reach a thousand.
	MaxArchiveRatio   = 500
	ArchiveRatioFloor = 64 << 20
)

// MaxExpanded applies those to a file of a size.
func MaxExpanded(size int64) int64 {
	return min(MaxArchiveBytes, max(ArchiveRatioFloor, MaxArchiveRatio*size))
}
