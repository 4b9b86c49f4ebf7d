//go:build !purego

#include "textflag.h"

// EDGE stores the position of the lowest set bit of AX, and clears the bit.
#define EDGE(offset) \
	TZCNTQ AX, DX;  \
	BLSRQ  AX, AX;  \
	ADDL   BX, DX;  \
	MOVL   DX, offset(R10)

#define FOUR_EDGES(offset) \
	EDGE(offset);   \
	EDGE(offset+4); \
	EDGE(offset+8); \
	EDGE(offset+12)

// func findEdgesAVX2(edges []uint32, text []byte, from int, inWord uint64, byLowNibble *[16]byte) int
//
// The twin of findEdgesGeneric.
TEXT ·findEdgesAVX2(SB), NOSPLIT, $0-80
	MOVQ           edges_base+0(FP), DI
	MOVQ           text_base+24(FP), SI
	MOVQ           text_len+32(FP), CX
	MOVQ           from+48(FP), BX
	MOVQ           inWord+56(FP), R8
	MOVQ           byLowNibble+64(FP), AX
	VBROADCASTI128 (AX), Y0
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
	// Storing more edges than there are is cheaper than a mispredicted branch.
	MOVQ    DI, R10
	POPCNTQ AX, DX
	LEAQ    (DI)(DX*4), DI
	FOUR_EDGES(0)
	FOUR_EDGES(16)
	FOUR_EDGES(32)
	FOUR_EDGES(48)
	FOUR_EDGES(64)
	FOUR_EDGES(80)
	FOUR_EDGES(96)
	ADDQ    $112, R10
	CMPQ    R10, DI
	JAE     advance

more:
	FOUR_EDGES(0)
	FOUR_EDGES(16)
	ADDQ $32, R10
	CMPQ R10, DI
	JB   more

advance:
	ADDQ $64, BX
	SUBQ $64, CX
	JG   next64

done:
	SUBQ edges_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+72(FP)
	VZEROUPPER
	RET
