// A script whose structs 32-bit x86 would lay out unlike Arm, and whose elements Arm's ABI passes in wider types.
typedef float float4 __attribute__((ext_vector_type(4)));

typedef struct {
  int key;
  long long value;
} row;

typedef struct {
  char tag;
  row rows[5];
  double weight;
  short last;
} page;

typedef struct {
  int id;
  float4 colour;
} pixel;

typedef struct {
  unsigned char v[3];
} three;

typedef struct {
  short v[5];
} ten;

row *rows;
pixel *pixels;
page blank, first = {1, {{2, 3}, {4, 5}, [4] = {6, 7}}, 8, 9};
long long *cursor = &first.rows[1].value;

int pick(int v) { return rows[v].value + first.rows[v % 5].value + *cursor + first.last + pixels[v].colour.y; }

row flip(row r) { return (row){r.value, r.key}; }

page turn(page p) {
  page pages[2] = {p, first};
  pages[p.tag & 1].rows[3].value += 100;
  blank = pages[0];
  pages[0].last += pages[1].rows[3].value;
  return pages[0];
}

three rotate(three t) { return (three){{t.v[1], t.v[2], t.v[0]}}; }
int ends(ten t) { return t.v[0] + t.v[4]; }
