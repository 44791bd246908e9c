// Over-relaxed Gauss-Seidel on side × side unknowns, in plain scalar loops. Every array has a border of
// zeros, one sample wide.
#pragma once

// Sweeps any compute.System, as the smoothers do.
void sweep_system(float *u, const float *f, const float *mass, const float *east, const float *south,
                  int side, int sweeps, float omega);

// Sweeps Poisson's equation alone, with its coefficients built in.
void sweep_laplacian(float *u, const float *f, int side, int sweeps, float omega);
