//go:build !purego

#include "textflag.h"

// EDGES stores the positions of the set bits in the low byte of AX, and moves on
// to the next byte. It always stores eight, and keeps as many as there are.
#define EDGES \
	MOVBLZX   AX, DX;          \
	VPMOVZXBD (R10)(DX*8), Y1; \
	VPADDD    Y5, Y1, Y1;      \
	VMOVDQU   Y1, (DI);        \
	POPCNTL   DX, DX;          \
	LEAQ      (DI)(DX*4), DI;  \
	VPADDD    Y6, Y5, Y5;      \
	SHRQ      $8, AX

// func findEdgesVector(edges []uint32, text []byte, from int, inWord uint64, byLowNibble *[16]byte) int
//
// The AVX2 version of findEdgesGeneric.
TEXT ·findEdgesVector(SB), NOSPLIT, $0-80
	MOVQ           edges_base+0(FP), DI
	MOVQ           text_base+24(FP), SI
	MOVQ           text_len+32(FP), CX
	MOVQ           from+48(FP), BX
	MOVQ           inWord+56(FP), R8
	MOVQ           byLowNibble+64(FP), AX
	VBROADCASTI128 (AX), Y0
	LEAQ           ·bitPositions(SB), R10
	VMOVD          BX, X5
	VPBROADCASTD   X5, Y5                 // the position of AX's lowest bit
	MOVL           $8, AX
	VMOVD          AX, X6
	VPBROADCASTD   X6, Y6
	SUBQ           BX, CX                 // bytes left
	JLE            done

next64:
	// A byte is a separator if looking up its low nibble gives the byte itself.
	VMOVDQU   (SI)(BX*1), Y1
	VMOVDQU   32(SI)(BX*1), Y2
	VPSHUFB   Y1, Y0, Y3
	VPSHUFB   Y2, Y0, Y4
	VPCMPEQB  Y1, Y3, Y3
	VPCMPEQB  Y2, Y4, Y4
	VPMOVMSKB Y3, R9
	VPMOVMSKB Y4, DX
	SHLQ      $32, DX
	ORQ       DX, R9
	NOTQ      R9               // a bit for each byte of a word

	// An edge is a bit that differs from the one before it.
	LEAQ  (R8)(R9*2), AX
	XORQ  R9, AX
	SHRQ  $63, R9
	MOVQ  R9, R8
	CMPQ  CX, $64
	JGE   extract
	BZHIQ CX, AX, AX // drop the padding

extract:
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	ADDQ $64, BX
	SUBQ $64, CX
	JG   next64

done:
	SUBQ edges_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+72(FP)
	VZEROUPPER
	RET
