package motion

// blob is cells that touch, and that could belong to movers.
type blob struct {
	cells   []int32
	box     box
	salient int
	owners  []*object
}

// blobs finds connected cells.
type blobs struct {
	all     []blob
	members []int32
	wanted  []bool
}

// find joins the cells that are wanted, and clears that mark.
func (b *blobs) find(s *salience) {
	b.all, b.members = b.all[:0], b.members[:0]
	if cap(b.members) < s.Area() {
		b.members = make([]int32, 0, s.Area()) // the blobs' cells are parts of it
	}
	for seed, wanted := range b.wanted {
		if !wanted {
			continue
		}
		first, found := len(b.members), blob{box: noBox}
		b.members, b.wanted[seed] = append(b.members, int32(seed)), false
		for next := first; next < len(b.members); next++ {
			i := int(b.members[next])
			x, y := i%s.Width, i/s.Width
			if found.box = found.box.union(cellBox(x, y)); s.cells[i].salient {
				found.salient++
			}
			for row := max(y-1, 0); row <= min(y+1, s.Height-1); row++ {
				for j := row*s.Width + max(x-1, 0); j <= row*s.Width+min(x+1, s.Width-1); j++ {
					if b.wanted[j] {
						b.members, b.wanted[j] = append(b.members, int32(j)), false
					}
				}
			}
		}
		if found.cells = b.members[first:]; len(b.all) < cap(b.all) {
			found.owners = b.all[:len(b.all)+1][len(b.all)].owners[:0]
		}
		b.all = append(b.all, found)
	}
}
