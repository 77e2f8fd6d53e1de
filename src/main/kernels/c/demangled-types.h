// How LLVM's demangler spells a type. demangle.c builds these bottom up, so a substitution is only a copy.
#pragma once
#include "memory.h"

typedef enum { NAMED, FUNCTION, ARRAY, LVALUE, RVALUE, PACK, LIST } Shape;

/** How loosely an expression binds. All else is PRIMARY. */
typedef enum { PRIMARY, POSTFIX, UNARY, ADDITIVE, RELATIONAL, EQUALITY, AND, OR } Precedence;

/** What is declared would stand between `left` and `right`, as `f` does in `void (*f)(int)`. */
typedef struct Type {
  Shape shape;
  Precedence precedence;
  Text left, right;
  /** What its constructors are called. */
  Text base;
  /** What a reference refers to, or the first member of a pack. */
  const struct Type *inner;
  /** The pack's next member. */
  const struct Type *next;
} Type;

enum { TEXT_BYTES = 1 << 18, MOST_TYPES = 1 << 11 };

static char texts[TEXT_BYTES + SPARE_BYTES], *texts_end;
static Type types[MOST_TYPES];
static int32_t type_count;

/** What is left of the symbol. Giving up empties it, which ends every loop. */
static const char *rest;
static bool gave_up;

static const Type *give_up(void) {
  static const Type nothing;
  gave_up = true;
  rest = "\0";
  return &nothing;
}

static Text joined(const Text *parts, int count) {
  // A text that was built last grows where it is.
  bool grows = parts[0].bytes + parts[0].length == texts_end;
  const char *from = grows ? parts[0].bytes : texts_end;
  for (int at = grows; at < count; at++) {
    if (parts[at].length > texts + TEXT_BYTES - texts_end) return give_up()->left;
    copy(texts_end, parts[at].bytes, parts[at].length);
    texts_end += parts[at].length;
  }
  return (Text){from, texts_end - from};
}

#define JOIN(...) joined((Text[]){__VA_ARGS__}, sizeof (Text[]){__VA_ARGS__} / sizeof(Text))

static Type *new_type(Type type) {
  if (type_count == MOST_TYPES) give_up(), type_count--;
  types[type_count] = type;
  return &types[type_count++];
}

static const Type *named(Text name, Text base) { return new_type((Type){.left = name, .base = base}); }

/** Only one type will do here, and neither a pack nor its expansion. */
static const Type *single(const Type *type) { return type->shape < PACK ? type : give_up(); }

static Text spelling(const Type *type) {
  if (type->shape == PACK) give_up();
  return type->right.length > 0 ? JOIN(type->left, type->right) : type->left;
}

/** An empty pack takes no comma. */
static Text listed(Text list, const Type *type) {
  Text next = spelling(type);
  return list.length == 0 ? next : next.length == 0 ? list : JOIN(list, TEXT(", "), next);
}

static const Type *expansion_of(const Type *pack) {
  Text list = {};
  for (const Type *member = pack->inner; member; member = member->next) list = listed(list, member);
  return pack->shape == PACK ? new_type((Type){.shape = LIST, .left = list}) : give_up();
}

/** `sign` is `*`, `&`, `&&`, or a class and `::*`. */
static Type *pointing(const Type *target, Text gap, Text sign) {
  if (single(target)->shape != FUNCTION && target->shape != ARRAY)
    return new_type((Type){.left = JOIN(target->left, gap, sign), .right = target->right});
  Text opening = target->shape == ARRAY && gap.length == 0 ? TEXT(" (") : TEXT("(");
  return new_type((Type){.left = JOIN(target->left, opening, sign), .right = JOIN(TEXT(")"), target->right)});
}

static Type *reference_to(const Type *target, Shape shape) {
  if (target->shape == LVALUE) shape = LVALUE;
  if (target->shape == LVALUE || target->shape == RVALUE) target = target->inner;
  Type *reference = pointing(target, TEXT(""), shape == LVALUE ? TEXT("&") : TEXT("&&"));
  reference->shape = shape;
  reference->inner = target;
  return reference;
}

/** Applies `P`, `R`, `O` or else qualifiers to a type, or to each member of a pack. */
static Type *modified(const Type *type, char code, Text qualifiers) {
  if (type->shape == PACK) {
    Type *pack = new_type((Type){.shape = PACK});
    const Type **last = &pack->inner;
    for (const Type *member = type->inner; member && !gave_up; member = member->next) {
      Type *changed = modified(single(member), code, qualifiers);
      *last = changed;
      last = &changed->next;
    }
    return pack;
  }
  if (code == 'P') return pointing(type, TEXT(""), TEXT("*"));
  if (code == 'R' || code == 'O') return reference_to(type, code == 'R' ? LVALUE : RVALUE);
  Shape shape = single(type)->shape <= ARRAY ? type->shape : NAMED;
  return new_type((Type){.shape = shape, .left = JOIN(type->left, qualifiers), .right = type->right});
}

static const Type *array_of(const Type *element, Text bound) {
  // Bounds stand together, and LLVM takes an ABI tag for one.
  if (single(element)->left.length == 0 || element->left.bytes[element->left.length - 1] == ']') return give_up();
  int gap = element->shape == ARRAY;
  Text inner = {element->right.bytes + gap, element->right.length - gap};
  return new_type((Type){.shape = ARRAY, .left = element->left, .right = JOIN(TEXT(" ["), bound, TEXT("]"), inner)});
}

static const Type *expression(Precedence precedence, Text text) {
  return new_type((Type){.precedence = precedence, .left = text});
}

static Text operand(const Type *inner, Precedence loosest) {
  Text text = spelling(single(inner));
  return inner->precedence > loosest ? JOIN(TEXT("("), text, TEXT(")")) : text;
}
