//go:build !purego

#include "textflag.h"

// SEPARATORS leaves in each byte of a vector its bit of V1 if it is a separator, and else zero.
// A byte is a separator if looking up its low nibble gives the byte itself. With its high bit, the look-up gives zero.
#define SEPARATORS(v) \
	VAND  V2.B16, v, V3.B16;        \
	VTBL  V3.B16, [V0.B16], V3.B16; \
	VCMEQ V3.B16, v, v;             \
	VAND  V1.B16, v, v

// EDGES stores the positions of the set bits in the low byte of R7, and moves on to the
// next byte. It always stores eight, and keeps as many as the low byte of R8 says.
#define EDGES \
	AND     $0xff, R7, R9;             \
	FMOVD   (R6)(R9<<3), F3;           \
	VUXTL   V3.B8, V3.H8;              \
	VUADDW  V3.H4, V20.S4, V16.S4;     \
	VUADDW2 V3.H8, V20.S4, V17.S4;     \
	VST1    [V16.S4, V17.S4], (R0);    \
	ADD     R8.UXTB<<2, R0, R0;        \
	VADD    V21.S4, V20.S4, V20.S4;    \
	LSR     $8, R7;                    \
	LSR     $8, R8

// func findEdgesVector(edges []uint32, text []byte, from int, inWord uint64, byLowNibble *[16]byte) int
//
// The NEON version of findEdgesGeneric.
TEXT ·findEdgesVector(SB), NOSPLIT, $0-80
	MOVD  edges_base+0(FP), R0
	MOVD  text_base+24(FP), R1
	MOVD  text_len+32(FP), R2
	MOVD  from+48(FP), R3
	MOVD  inWord+56(FP), R4
	MOVD  byLowNibble+64(FP), R5
	VLD1  (R5), [V0.B16]
	MOVD  $0x8040201008040201, R5
	VDUP  R5, V1.D2
	VMOVI $0x8f, V2.B16
	MOVD  $·bitPositions(SB), R6
	VDUP  R3, V20.S4               // the position of R7's lowest bit
	MOVD  $8, R5
	VDUP  R5, V21.S4
	ADD   R3, R1
	SUBS  R3, R2                   // bytes left
	BLE   done

next64:
	VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]
	SEPARATORS(V4.B16)
	SEPARATORS(V5.B16)
	SEPARATORS(V6.B16)
	SEPARATORS(V7.B16)

	// Adding neighbours three times gathers the bits of eight bytes in one.
	VADDP V5.B16, V4.B16, V4.B16
	VADDP V7.B16, V6.B16, V6.B16
	VADDP V6.B16, V4.B16, V4.B16
	VADDP V4.B16, V4.B16, V4.B16
	VMOV  V4.D[0], R5
	MVN   R5, R5                 // a bit for each byte of a word

	// An edge is a bit that differs from the one before it.
	ORR  R5<<1, R4, R7
	EOR  R5, R7
	LSR  $63, R5, R4
	CMP  $64, R2
	BGE  extract
	MOVD $-1, R5
	LSL  R2, R5
	BIC  R5, R7        // drop the padding

extract:
	FMOVD R7, F3
	VCNT  V3.B8, V3.B8
	FMOVD F3, R8
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	SUBS  $64, R2
	BGT   next64

done:
	MOVD edges_base+0(FP), R1
	SUB  R1, R0
	LSR  $2, R0
	MOVD R0, ret+72(FP)
	RET
