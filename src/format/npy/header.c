#include "format/npy/header.h"

#include "column/cell.h"

/* Walks the Python dictionary that the header holds. */
struct lexer {
    struct view text;
    size_t at;
    struct error *error;
};

static bool take(struct lexer *lexer, const char *word) {
    lexer->at = skip_white_space(lexer->text, lexer->at);
    bool is_there = starts_with(view_between(lexer->text, lexer->at, lexer->text.size), word);
    if (is_there) lexer->at += strlen(word);
    return is_there;
}

static bool fail_syntax(const struct lexer *lexer) {
    return fail_at_byte(lexer->error, lexer->at,
                        "the npy header is not a dictionary of descr, fortran_order and shape");
}

static bool take_string(struct lexer *lexer, struct view *string) {
    if (!take(lexer, "'") && !take(lexer, "\"")) return fail_syntax(lexer);
    const uint8_t *start = lexer->text.bytes + lexer->at,
                  *end = memchr(start, start[-1], lexer->text.size - lexer->at);
    if (!end) return fail_syntax(lexer);
    *string = (struct view){start, (size_t)(end - start)};
    lexer->at += string->size + 1;
    return true;
}

static const char *name_of_kind(uint8_t kind) {
    if (kind == 'O' || kind == 'o') return "Python objects";
    if (kind == 'c' || kind == 'F' || kind == 'D') return "complex numbers";
    return kind == 'U' || kind == 'S' ? "strings" : "a type that is not read";
}

/* The spellings of each type. NumPy writes only the first, which is the kind and the size, but it reads them
 * all, and other writers use them. */
static const char *const types[] = {"b1 ? bool bool_ bool8",
                                    "i1 b int8 byte",
                                    "u1 B uint8 ubyte",
                                    "i2 h int16 short",
                                    "u2 H uint16 ushort",
                                    "i4 i int32 intc",
                                    "u4 I uint32 uintc",
                                    "i8 l q n p int64 int int_ intp long longlong",
                                    "u8 L Q N P uint64 uint uintp ulong ulonglong",
                                    "f2 e float16 half",
                                    "f4 f float32 single",
                                    "f8 d float64 float float_ double"};

static bool take_type(struct lexer *lexer, struct element_type *element) {
    size_t start = lexer->at;
    struct view whole = {lexer->text.bytes, 0};
    if (!take_string(lexer, &whole)) return false;
    bool has_order = whole.size && whole.bytes[0] && strchr("<>|=", whole.bytes[0]);
    struct view type = view_between(whole, has_order, whole.size);
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        if (!is_one_of(type, types[index], strncmp)) continue;
        *element =
            (struct element_type){types[index][0], (unsigned)(types[index][1] - '0'), whole.bytes[0] == '>'};
        return true;
    }
    return fail_at_byte(lexer->error, start,
                        "the array holds %s ('%s'); heaps must be integers, booleans or whole floats",
                        name_of_kind(type.size ? type.bytes[0] : 0), shown(whole).text);
}

static bool take_field(struct lexer *lexer, const char *name, struct element_type *element) {
    return take(lexer, "(") && take(lexer, name) && take(lexer, ",") && take_type(lexer, element) &&
           take(lexer, ")");
}

static bool take_description(struct lexer *lexer, struct npy_header *header) {
    size_t start = lexer->at;
    if (!take(lexer, "[")) return take_type(lexer, &header->element);
    struct lexer ahead = *lexer;
    struct element_type *first = &header->element, second = {0};
    header->is_take_first = take(&ahead, "(") && take(&ahead, "'take'");
    header->holds_moves = take_field(lexer, header->is_take_first ? "'take'" : "'heap'", first) &&
                          take(lexer, ",") &&
                          take_field(lexer, header->is_take_first ? "'heap'" : "'take'", &second) &&
                          take(lexer, "]") && first->kind == second.kind && first->size == second.size &&
                          first->is_big_endian == second.is_big_endian;
    return header->holds_moves || fail_at_byte(lexer->error, start, NPY_IS_STRUCTURED);
}

static bool take_order(struct lexer *lexer, struct npy_header *header) {
    header->is_fortran = take(lexer, "True");
    return header->is_fortran || take(lexer, "False") || fail_syntax(lexer);
}

static bool take_shape(struct lexer *lexer, struct npy_header *header) {
    size_t start = lexer->at;
    if (!take(lexer, "(")) return fail_syntax(lexer);
    for (; !take(lexer, ")"); header->dimensions++) {
        size_t first = lexer->at;
        uint64_t size = 0;
        for (; lexer->at < lexer->text.size && is_digit(lexer->text.bytes[lexer->at]); lexer->at++)
            if (__builtin_mul_overflow(size, 10, &size) ||
                __builtin_add_overflow(size, lexer->text.bytes[lexer->at] - '0', &size))
                return fail_at_byte(lexer->error, first, "the array's shape is too large for any file");
        if (lexer->at == first) return fail_syntax(lexer);
        if (header->dimensions < 2) header->shape[header->dimensions] = size;
        take(lexer, "L"); /* Python 2 */
        take(lexer, ",");
    }
    return header->dimensions == 1 || header->dimensions == 2 ||
           fail_at_byte(lexer->error, start,
                        "the array has %u dimensions; reshape it to 2-D, one position a row",
                        header->dimensions);
}

static bool take_dictionary(struct lexer *lexer, struct npy_header *header) {
    static const struct {
        const char *name;
        bool (*take)(struct lexer *lexer, struct npy_header *header);
    } keys[] = {{"descr", take_description}, {"fortran_order", take_order}, {"shape", take_shape}};
    uint64_t seen = 0;
    if (!take(lexer, "{")) return fail_syntax(lexer);
    while (!take(lexer, "}")) {
        struct view name = {0};
        if (!take_string(lexer, &name)) return false;
        size_t key = 0;
        while (key < COUNT_OF(keys) && !view_equals(name, keys[key].name, strlen(keys[key].name))) key++;
        if (key == COUNT_OF(keys) || seen >> key & 1 || !take(lexer, ":")) return fail_syntax(lexer);
        if (!keys[key].take(lexer, header)) return false;
        seen |= UINT64_C(1) << key;
        take(lexer, ",");
    }
    return (seen == low_bits(COUNT_OF(keys)) &&
            skip_white_space(lexer->text, lexer->at) == lexer->text.size) ||
           fail_syntax(lexer);
}

bool npy_read_header(struct view bytes, struct npy_header *header, struct error *error) {
    enum { LENGTH_AT = NPY_MAGIC_SIZE + 2 };
    *header = (struct npy_header){0};
    if (memcmp(bytes.bytes, NPY_MAGIC, smaller(bytes.size, NPY_MAGIC_SIZE)) != 0)
        return fail_at_byte(error, 0, "no npy array starts here");
    if (bytes.size < LENGTH_AT + 4) return true;
    unsigned major = bytes.bytes[NPY_MAGIC_SIZE], minor = bytes.bytes[NPY_MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor)
        return fail_at_byte(error, NPY_MAGIC_SIZE, "this is npy version %u.%u, and only 1.0 to 3.0 are known",
                            major, minor);
    unsigned length_size = major == 1 ? 2 : 4;
    size_t length = load_number(bytes.bytes + LENGTH_AT, length_size, 0), start = LENGTH_AT + length_size;
    if (length > LONGEST_NPY_HEADER)
        return fail_at_byte(error, LENGTH_AT, "the npy header claims %zu bytes, past the limit of %d", length,
                            LONGEST_NPY_HEADER);
    if (bytes.size < start + length) return true;
    if (!take_dictionary(&(struct lexer){{bytes.bytes, start + length}, start, error}, header)) return false;
    if (header->dimensions == 1) header->shape[1] = header->holds_moves ? 2 : 1;
    header->size = start + length;
    return true;
}
