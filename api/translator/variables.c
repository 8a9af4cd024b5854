/* Declarations of variables in shared, device or constant memory. */
#include "api/translator/translator.h"

typedef struct declaration {
    rs_token *first, *end; /* the end is its semicolon */
    GPtrArray *names;      /* of tokens */
} declaration;

static rs_token *find_specifier(const declaration *self, const char *words) {
    const rs_token *limit = self->names->len > 0 ? self->names->pdata[0] : self->end;
    for (rs_token *token = self->first; token < limit; token++)
        if (rs_token_is(token, words)) return token;
    return NULL;
}

/* A name is the last word before an array's bounds, an initialiser or the next name. @return FALSE for a function. */
static gboolean read_declarators(declaration *self, rs_token *keyword) {
    rs_token *name = NULL, *token = keyword;
    for (; token->length > 0; token += token->length > 0) {
        if (rs_token_is(token, "__attribute__ alignas decltype __typeof__") && rs_token_is(token + 1, "(")) {
            token = rs_token_closing(token + 1);
        } else if (rs_token_is(token, "( { operator )") && !rs_token_is(keyword, "__shared__")) {
            return FALSE;
        } else if (rs_token_is(token, "< ( {")) {
            token = rs_token_closing(token);
            name = NULL;
        } else if (rs_token_is(token, "[ = , ;")) {
            if (name) g_ptr_array_add(self->names, g_steal_pointer(&name));
            token = rs_token_find(token, ", ;");
            if (rs_token_is(token, ";")) break;
        } else {
            name = token->is_word ? token : NULL;
        }
    }
    self->end = token;
    return token->length > 0;
}

/* All such arrays begin at the same place, and one that has no bounds is used as a pointer would be. */
static void point_at_dynamic_shared(const declaration *self) {
    for (guint i = 0; i < self->names->len; i++) {
        rs_token *name = self->names->pdata[i];
        if (!rs_token_is(name + 1, "[")) continue;
        rs_token_surround(name, "(*const ", ")");
        rs_tokens_erase(name + 1, rs_token_closing(name + 1));
        rs_token_surround(rs_token_find(name, ", ;"), " __attribute__((unused)) = ::ranksim::dynamic_shared()", "");
    }
}

static void announce(const declaration *self, gboolean of_block) {
    for (guint i = 0; i < self->names->len; i++) {
        const rs_token *name = self->names->pdata[i];
        g_autofree char *announcement =
            g_strdup_printf(" static const ::ranksim::variable ranksim_%.*s(%.*s, %s);", name->length, name->start,
                            name->length, name->start, of_block ? "true" : "false");
        rs_token_surround(self->end, "", announcement);
    }
}

gboolean rs_translate_variable(rs_token *keyword) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    declaration self = {.first = keyword, .names = names};
    while (self.first[-1].length > 0 && !rs_token_is(self.first - 1, "; { }")) self.first--;
    if (!read_declarators(&self, keyword)) return FALSE;
    rs_token *shared = find_specifier(&self, "__shared__"), *external = find_specifier(&self, "extern");
    gboolean is_static = find_specifier(&self, "static") != NULL;
    gboolean has_one_value = find_specifier(&self, "constexpr template typedef __managed__") ||
                             (find_specifier(&self, "const") && !find_specifier(&self, "*"));
    for (rs_token *token = keyword; token < self.end; token++)
        if (rs_token_is(token, "__shared__ __device__ __constant__ __managed__")) rs_token_replace(token, "");
    if (shared && external) {
        rs_token_replace(external, "");
        point_at_dynamic_shared(&self);
    } else if (shared) {
        if (!is_static) rs_token_replace(shared, "static");
        announce(&self, TRUE);
    } else if (!external && !has_one_value) {
        announce(&self, FALSE);
    }
    return TRUE;
}
