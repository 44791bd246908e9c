//go:build !cuda

package main

func setUpNVIDIA() error { return nil }
