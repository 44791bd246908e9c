package motion

// Set on the cameras of docs/performance.md, and on synthetic rain, snow, headlights and clouds.
const (
	softEdge    = 0.05 // light bends the picture's relative change by less than this from sample to sample
	maxLikeness = 0.6
	// A new object must be larger by these multiples of the share of specks around it, and of the squared share of ragged cells.
	speckWeight, raggedWeight = 250, 400
)

// isMover reports whether enough of a blob has got somewhere, and whether it is more than weather or light.
func (t *tracker) isMover(b *blob, scene *background, minCells int) bool {
	enough := float32(minCells) * 2 / 3
	if len(b.cells) < minCells || float32(b.salient) < enough || len(t.objects) == maxObjects || !scene.aligned {
		return false
	}
	gained, _ := t.edges(b, scene)
	return gained >= 0.5*sqrt(float32(len(b.cells))) && t.likeness(b, scene) < maxLikeness && float32(b.salient) >= enough*(1+t.clutter(b))
}

// isGhost reports whether a blob only shows where the background is wrong.
func (t *tracker) isGhost(b *blob, scene *background) bool {
	gained, lost := t.edges(b, scene)
	return lost > 3*gained+2 || t.likeness(b, scene) > maxLikeness
}

// clutter weighs the cells around a blob that differ without forming a solid shape. Rain, snow, leaves and ripples
// make them, and by chance also clumps.
func (t *tracker) clutter(b *blob) float32 {
	around, specks, ragged := b.box.grown(8).intersection(whole(t.Size).grown(-1)), float32(0), float32(0)
	t.each(around, func(i int) {
		if !t.cells[i].differs {
			return
		}
		neighbors := 0
		for _, step := range [...]int{1, t.Width - 1, t.Width, t.Width + 1} {
			for _, j := range [...]int{i - step, i + step} {
				if t.cells[j].differs {
					neighbors++
				}
			}
		}
		if neighbors <= 2 {
			specks++
		} else if neighbors <= 6 && !t.cells[i].salient {
			ragged++
		}
	})
	area := max(around.area(), 1)
	return speckWeight*specks/area + raggedWeight*ragged*ragged/(area*area)
}

// edges counts the cells in which the picture has changed abruptly, by whether it has gained an edge or lost one.
func (t *tracker) edges(b *blob, scene *background) (gained, lost float32) {
	dark := 8 * sqrt(scene.noise)
	change := func(i int) float32 { return (scene.seen[i] - scene.mean[i]) / (scene.seen[i] + scene.mean[i] + dark) }
	for _, member := range b.cells {
		i := int(t.cells[member].sample)
		if x, y := i%scene.Width, i/scene.Width; x < 1 || y < 1 || x > scene.Width-3 || y > scene.Height-3 {
			continue
		}
		for _, step := range [...]int{1, scene.Width} {
			bend := func(p []float32) float32 { return abs(p[i-step]-2*p[i]+p[i+step]) + abs(p[i]-2*p[i+step]+p[i+2*step]) }
			before, first, second, after := change(i-step), change(i), change(i+step), change(i+2*step)
			if max(abs(before-2*first+second), abs(first-2*second+after)) <= softEdge {
				continue
			}
			if bend(scene.seen) > 0.7*bend(scene.mean) {
				gained++
			} else {
				lost++
			}
			break
		}
	}
	return gained, lost
}

// likeness returns how well the slopes of the frame agree with the background's, from -1 to 1. It is high where only
// the light has changed.
func (t *tracker) likeness(b *blob, scene *background) float32 {
	both, all := float32(0), float32(1e-6)
	for _, member := range b.cells {
		for _, step := range [...]int{1, scene.Width} {
			i := int(t.cells[member].sample)
			now, usual := (scene.seen[i+step]-scene.seen[i])*scene.mean[i], (scene.mean[i+step]-scene.mean[i])*scene.seen[i]
			energy := now*now + usual*usual
			weight := 1 / (energy + scene.noise*scene.mean[i]*scene.mean[i] + 1e-6)
			both, all = both+2*now*usual*weight, all+energy*weight
		}
	}
	return both / all
}
