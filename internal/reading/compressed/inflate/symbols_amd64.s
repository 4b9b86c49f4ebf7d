//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define D        R8
#define IN       SI
#define IN_END   R9
#define OUT      DI
#define OUT_END  R10
#define WINDOW   R11
#define BITS     BX
#define E        AX
#define LENGTH   R12
#define DISTANCE R13
#define FROM     R14

// Only the low byte of COUNT means anything, so that a whole entry can be subtracted from it.
#define COUNT DX

// REFILL leaves all 64 bits of BITS valid, though it counts only 56 to 63 of them. So the
// entry that follows a match can be looked up before the next refill.
#define REFILL \
	SHLXQ COUNT, (IN), CX; \
	ORQ   CX, BITS;        \
	MOVL  COUNT, CX;       \
	NOTL  CX;              \
	SHRL  $3, CX;          \
	ANDL  $7, CX;          \
	ADDQ  CX, IN;          \
	ORL   $56, COUNT

#define LOOK_UP(table, indexBits) \
	MOVL BITS, CX;                \
	ANDL $((1<<indexBits)-1), CX; \
	MOVL table(D)(CX*4), E

#define CONSUME \
	SHRXQ E, BITS, BITS; \
	SUBL  E, COUNT

#define FOLLOW_LINK(table) \
	CONSUME;              \
	RORXL $8, E, CX;      \
	ANDL  $63, CX;        \
	BZHIL CX, BITS, CX;   \
	SHRL  $16, E;         \
	ADDL  E, CX;          \
	MOVL  table(D)(CX*4), E

#define LITERAL \
	CONSUME;        \
	SHRL $16, E;    \
	MOVB E, (OUT);  \
	INCQ OUT;       \
	LOOK_UP(decoder_literals, const_literalBits)

// VALUE consumes an entry, and adds its extra bits to its base.
#define VALUE(result) \
	BZHIQ E, BITS, result;     \
	CONSUME;                   \
	RORXL $8, E, CX;           \
	SHRXQ CX, result, result;  \
	SHRL  $16, E;              \
	ADDQ  E, result

// func decodeSymbolsBMI2(d *decoder) outcome
TEXT ·decodeSymbolsBMI2(SB), NOSPLIT, $0-16
	MOVQ d+0(FP), D
	MOVQ decoder_in(D), IN
	MOVQ decoder_in+8(D), IN_END
	LEAQ -const_inputSlack(IN)(IN_END*1), IN_END
	ADDQ decoder_taken(D), IN
	LEAQ decoder_window(D), WINDOW
	LEAQ const_windowSize(WINDOW), OUT_END
	MOVQ decoder_written(D), OUT
	ADDQ WINDOW, OUT
	MOVQ decoder_bits(D), BITS
	MOVQ decoder_count(D), COUNT
	REFILL
	LOOK_UP(decoder_literals, const_literalBits)

	PCALIGN $64

next:
	// E is the entry of the next symbol.
	CMPQ IN, IN_END
	JAE  pause
	CMPQ OUT, OUT_END
	JAE  pause
	REFILL
	TESTL E, E
	JS    literal
	TESTL $const_isException, E
	JNZ   exception

match:
	VALUE(LENGTH)
	LOOK_UP(decoder_distances, const_distanceBits)
	TESTL $const_isException, E
	JNZ   distanceException

distance:
	VALUE(DISTANCE)
	LOOK_UP(decoder_literals, const_literalBits)
	MOVQ OUT, FROM
	SUBQ DISTANCE, FROM
	CMPQ FROM, WINDOW
	JLT  bad
	CMPQ DISTANCE, $16
	JB   near

far:
	MOVOU (FROM), X0
	MOVOU X0, (OUT)
	MOVOU 16(FROM), X0
	MOVOU X0, 16(OUT)
	CMPQ  LENGTH, $32
	JA    longer
	ADDQ  LENGTH, OUT
	JMP   next

longer:
	ADDQ $32, FROM
	ADDQ $32, OUT
	SUBQ $32, LENGTH
	JMP  far

near:
	// Only the first DISTANCE bytes of this copy are right. After it, the repeated pattern is twice as long.
	MOVOU (FROM), X0
	MOVOU X0, (OUT)
	CMPQ  LENGTH, DISTANCE
	JBE   copied
	ADDQ  DISTANCE, OUT
	SUBQ  DISTANCE, LENGTH
	ADDQ  DISTANCE, DISTANCE
	CMPQ  DISTANCE, $16
	JB    near
	JMP   far

copied:
	ADDQ LENGTH, OUT
	JMP  next

literal:
	LITERAL
	TESTL E, E
	JNS   next
	LITERAL
	TESTL E, E
	JNS   next
	LITERAL
	JMP   next

exception:
	TESTL $const_isSubtable, E
	JZ    stop
	FOLLOW_LINK(decoder_literals)
	TESTL E, E
	JS    literal
	TESTL $const_isException, E
	JZ    match

stop:
	CONSUME
	SHRL $16, E
	JNZ  bad
	MOVQ $const_blockEnded, ret+8(FP)
	JMP  save

distanceException:
	TESTL $const_isSubtable, E
	JZ    badDistance
	FOLLOW_LINK(decoder_distances)
	TESTL $const_isException, E
	JZ    distance

badDistance:
	CONSUME

bad:
	MOVQ $const_badSymbol, ret+8(FP)
	JMP  save

pause:
	MOVQ $const_paused, ret+8(FP)

save:
	SUBQ    decoder_in(D), IN
	MOVQ    IN, decoder_taken(D)
	SUBQ    WINDOW, OUT
	MOVQ    OUT, decoder_written(D)
	MOVQ    BITS, decoder_bits(D)
	MOVBQZX COUNT, COUNT
	MOVQ    COUNT, decoder_count(D)
	RET
